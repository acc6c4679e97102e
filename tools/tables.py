"""Markdown tables, printed a row at a time as the rows are measured."""

from collections.abc import Iterator


def print_table(title: str, rows: Iterator[list[str]]) -> None:
    """The first row is the heading."""
    heading = next(rows)
    print(f"\n## {title}\n\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)

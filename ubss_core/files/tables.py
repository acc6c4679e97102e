"""Tables as CSV, Markdown and LaTeX. What a user typed, or named a file, stays plain text in each."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

Cells = list[list[str]]
"""A table's texts, row by row. The first row is its heading."""

LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's \\, it would start a length
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "–": "--",
    "†": r"\dag{}",
}


def as_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{value}" if risky else value


def as_csv(table: "pd.DataFrame") -> str:
    return table.map(as_cell).to_csv(index=False, lineterminator="\n")


def as_markdown(cells: Cells) -> str:
    """The first column is set left and the others right, and it lines up as plain text too."""
    # An underscore within a word starts nothing, so it may stay as it is.
    special = r"[\\`*\[\]<>|&~$]|\b_|_\b"
    return _aligned([[re.sub(special, r"\\\g<0>", _one_line(cell)) for cell in row] for row in cells], True)


def as_text(cells: Cells) -> str:
    return _aligned([[_one_line(cell) for cell in row] for row in cells], False)


def as_latex(cells: Cells) -> str:
    """A tabular, which needs the booktabs package."""
    heading, *rows = (" & ".join(for_latex(cell) for cell in row) + r" \\" for row in cells)
    columns = "l" + "r" * (len(cells[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}"])


def for_latex(text: str) -> str:
    return _one_line(text).translate(str.maketrans(LATEX))


def _aligned(cells: Cells, ruled: bool) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rows = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells]
    if not ruled:
        return "\n".join("  ".join(row) for row in rows)
    rows.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())

"""A matrix as people have it: a spreadsheet's CSV or copied cells, or MATLAB's or NumPy's notation."""

import csv
import re
from pathlib import Path

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.spatial.panned import as_matrix

MAX_CHARACTERS = 20_000
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
COMMENT = re.compile(r"\s*(%|#(?![,;\t]|N/A|[A-Z/0]+[!?]|#+[,;\t]))")  # but not a spreadsheet's #DIV/0!
NOT_FINITE = re.compile(r"[+-]?(nan|inf)|#\S+", re.IGNORECASE)
SCALED = "The matrix is transposed or scaled by code. Paste just its numbers."
ROW_HEADING = re.compile(r"(ch(annel)?|mic(rophone)?|sensor|mixture|row|index|id|no\.?|#)?", re.IGNORECASE)

Table = list[list[str]]


def parse_number(text: str) -> float:
    """One cell, with a decimal point or comma; NaN if it is not a number."""
    plain = text.strip().replace("−", "-").replace("–", "-")
    return float(plain.replace(",", ".")) if len(plain) < 60 and NUMBER.fullmatch(plain) else np.nan


def format_matrix(matrix: Array) -> str:
    """Numbers only, one line a channel, with every digit kept."""
    return "".join(",".join(map(repr, row)) + "\n" for row in matrix.tolist())


def read_matrix(path: Path | str) -> Array:
    with Path(path).open("rb") as file:
        return parse_matrix(file.read(4 * MAX_CHARACTERS + 1))


def parse_matrix(content: str | bytes) -> Array:
    """A checked matrix (m, M). Titles, headings, row labels, comments and empty rows are skipped."""
    text = content if isinstance(content, str) else content.decode("utf-8-sig", "replace")
    if "\0" in text or len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The matrix must be plain text of at most {MAX_CHARACTERS} characters. Save it as CSV (UTF-8).",
            "matrix",
        )
    lines = [line for line in text.splitlines() if line.strip() and not COMMENT.match(line)]
    if any(line.rstrip().endswith("*") and _is_number(line.rstrip()[:-1]) for line in lines):
        raise InputError(SCALED, "matrix")  # MATLAB prints a common factor above the numbers
    notation = re.search(r"\[[\s\[]*[-+−.]*\d.*\]", "\n".join(lines), re.DOTALL)
    table = _from_notation(notation[0]) if notation and _is_code(notation) else _from_spreadsheet(lines)
    if not table:
        raise InputError(
            "No rows of numbers were found. Give one row a channel, one column a source.", "matrix"
        )
    for r, row in enumerate(table, 1):
        if len(row) != len(table[0]):
            raise InputError(
                f"Row {r} of the matrix has {len(row)} entries, but row 1 has {len(table[0])}. "
                "Give every row one number a source.",
                "matrix",
            )
        for c, cell in enumerate(row, 1):
            if cell and not _is_number(cell):
                raise InputError(
                    f"Row {r}, column {c} of the matrix is {cell[:20]!r}. Type a number.", "matrix"
                )
    return as_matrix([[parse_number(cell) for cell in row] for row in table])


def _is_number(cell: str) -> bool:
    return not np.isnan(parse_number(cell))


def _is_code(brackets: re.Match[str]) -> bool:
    """Not a bracket in a title: a matrix has a second row, and nothing after it but a closing."""
    rest = brackets.string[brackets.end() :]
    if re.match(r"\s*\)?\.?('|T\b|[*/])", rest) or brackets.string[: brackets.start()].rstrip().endswith(
        ("*", "-")
    ):
        raise InputError(SCALED, "matrix")
    return bool(re.search(r"[;\n]|\]\s*,?\s*\[", brackets[0])) and not re.search(r"\n\W*\d", rest)


def _from_notation(code: str) -> Table:
    code = re.sub(r"\.\.\..*\n|[%#].*", " ", code)
    nested = re.findall(r"\[([^\[\]]*)\]", code[1:])
    rows = nested or re.split(r"[;\n]", code[1:-1])
    return [re.split(r"\s*,\s*|\s+", row.strip().removesuffix(",").strip()) for row in rows if row.strip()]


def _from_spreadsheet(lines: list[str]) -> Table:
    numeric = [line for line in lines if len(re.findall(r"(?<![\w.])\d|\.\d", line)) > 1] or lines
    if len(lines) == 1 or all(re.fullmatch(r"[^;]*;\s*", line) for line in lines[:-1]):
        lines = numeric = ";".join(lines).split(";")  # MATLAB's rows, without the brackets
    shared = [mark for mark in "\t;|," if all(mark in line.strip() for line in numeric[-2:])]
    if not shared or (shared == [","] and re.search(r"\d +[-+−]?[.,]?\d", numeric[-1])):
        table = [line.split() for line in lines]
    else:
        table = [
            [cell.strip() for cell in row]
            for row in csv.reader(lines, delimiter=shared[0], skipinitialspace=True)
        ]
    return _without_labels([row for row in table if any(row)])


def _without_labels(table: Table) -> Table:
    counts = [sum(map(_is_number, row)) for row in table]
    width = max(counts, default=0)

    def is_prose(index: int) -> bool:
        """A title, headings or a note. A row as wide as the numbers is damaged data, unless it heads them."""
        filled = [cell for cell in table[index] if cell]
        if _is_number(filled[0]) or NOT_FINITE.fullmatch(filled[0]):
            return False
        return len(filled) < width or not any(counts[: index + 1])

    data = [index for index in range(len(table)) if not is_prose(index)]
    if not data:
        return []
    heading, body = table[data[0] - 1] if data[0] else None, table[data[0] : data[-1] + 1]
    if (
        _counts_up(body[0][1:])
        and (not _is_number(body[0][0]) and len(body) > 2)
        and ROW_HEADING.fullmatch(body[0][0])
    ):
        heading, body = body[0], body[1:]  # as pandas writes it
    elif len(body) > 2 and len(body[0]) > 2 and _counts_up(body[0]) and not all(c.isdigit() for c in body[1]):
        raise InputError(
            f"The first row, {', '.join(body[0])}, may be headings or numbers. Delete it, or write 1 as 1.0.",
            "matrix",
        )
    if body[-1][0].lower() in ("total", "sum"):
        body = body[:-1] or body
    labels = [row[0] for row in body]
    numbered = (
        heading and len(heading) == len(body[0]) and ROW_HEADING.fullmatch(heading[0]) and _counts_up(labels)
    )
    if numbered or (all(labels) and not any(map(_is_number, labels))):
        body = [row[1:] for row in body]
    used = [c for c in range(max(map(len, body))) if any(row[c] for row in body if c < len(row))]
    return [row[used[0] : used[-1] + 1] for row in body] if used else []


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))

"""Text as rows of cells: a spreadsheet's CSV or copied cells, or MATLAB's or NumPy's notation."""

import csv
import re

import numpy as np

from ubss_core.base.errors import InputError

Table = list[list[str]]

DECIMAL = r"(\d+\.?\d*|\d*[.,]\d+)(e[+-]?\d+)?"
NUMBER = re.compile(rf"(?P<top>[+-]?{DECIMAL})( ?/ ?(?P<bottom>{DECIMAL}))?", re.IGNORECASE)
LONGEST_NUMBER = 60  # characters; a float has 17 digits
COMMENT = re.compile(r"\s*(%|#(?![,;\t]|N/A|[A-Z/0]+[!?]|#+[,;\t]))")  # but not a spreadsheet's #DIV/0!
RULED_LINE = re.compile(r"[\s|:+]*[-=]{3}[-=\s|:+]*|```\w*\s*")  # or Markdown's fence
BRACKETS = re.compile(r"(\[\s*){1,3}[-+−.]*\d.*\]", re.DOTALL)
INNER_ROW = re.compile(r"\[([^\[\]]*)\]")
UNPAIRED = "The matrix's brackets or quotes don't pair up, so a row could be lost. Mend them."
SCALED = "The matrix is transposed or scaled by code. Paste just its numbers."


def parse_number(text: str) -> float:
    """One cell, with a decimal point or comma, or a fraction such as 1/3; NaN if it is not a number."""
    plain = text.strip().replace("−", "-").replace("–", "-")
    parts = NUMBER.fullmatch(plain) if len(plain) < LONGEST_NUMBER else None
    if not parts:
        return np.nan
    top, bottom = (float(part.replace(",", ".")) for part in (parts["top"], parts["bottom"] or "1"))
    return top / bottom if bottom else np.nan


def is_number(cell: str) -> bool:
    return not np.isnan(parse_number(cell))


def content_lines(text: str) -> list[str]:
    """Without empty lines, comments and ruled lines."""
    lines = [line for line in text.splitlines() if line.strip()]
    return [line for line in lines if not COMMENT.match(line) and not RULED_LINE.fullmatch(line)]


def from_code(lines: list[str]) -> Table | None:
    """The cells of a matrix in square brackets, or None if there is none."""
    if any(line.rstrip().endswith("*") and is_number(line.rstrip()[:-1]) for line in lines):
        raise InputError(SCALED, "matrix")  # MATLAB prints a common factor above the numbers
    text = "\n".join(lines)
    if not (brackets := BRACKETS.search(text, 0, text.rfind("]") + 1)):
        return None
    before, after = text[: brackets.start()], text[brackets.end() :]
    if before.rstrip().endswith(("*", "-")) or re.match(r"\s*\)?\.?('|T\b|[*/])", after):
        raise InputError(SCALED, "matrix")
    has_second_row = re.search(r"[;\n]|\]\s*,?\s*\[", brackets[0])
    if not has_second_row or re.search(r"\n\W*\d", after):  # the brackets are part of a title
        return None
    bare = re.sub(r"\.\.\..*\n|[%#].*", " ", brackets[0]).rstrip()  # without continuations and comments
    inside = bare[1:-1]
    rows = INNER_ROW.findall(inside)
    if not bare.endswith("]") or (rows and INNER_ROW.sub("", inside).strip(",; \t\n")):
        raise InputError(UNPAIRED, "matrix")
    rows = rows or re.split(r"[;\n]", inside)
    return [re.split(r"\s*,\s*|\s+", row.strip().removesuffix(",").strip()) for row in rows if row.strip()]


def from_spreadsheet(lines: list[str]) -> Table:
    """Cells between tabs, semicolons, bars, commas or spaces: the first of those that parts numbers."""
    if all(re.fullmatch(r"[^;]*;\s*", line) for line in lines[:-1]):
        lines = ";".join(lines).split(";")  # MATLAB's rows, without the brackets
    for mark in "\t;|":
        table = _split(lines, mark)
        if any(sum(map(bool, row)) > 1 and any(map(is_number, row)) for row in table):
            return table
    # A comma may also be a decimal comma, so take the reading that leaves fewer numbers in pieces.
    return min(_split(lines, ","), _split_at_spaces(lines), key=_broken_numbers)


def _split(lines: list[str], mark: str) -> Table:
    rows = [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
    for line, row in zip(lines, rows, strict=True):
        # A quote that is never closed takes the rest of its line into one cell, which would pass for a title.
        if line.count('"') % 2 and any(map(is_number, row[-1].split(mark)[1:])):
            raise InputError(UNPAIRED, "matrix")
    return [[cell.strip() for cell in row] for row in rows]


def _split_at_spaces(lines: list[str]) -> Table:
    """A printed table shows the empty cell above its row labels only by indenting the headings."""
    table = [line.split() for line in lines]
    for line, row, below in zip(lines, table, table[1:], strict=False):
        if line[:2].isspace() and len(row) == len(below) - 1:
            row.insert(0, "")
    return table


def _broken_numbers(table: Table) -> int:
    """How many cells hold several numbers, or a number with a comma stuck to it."""
    cells = [cell for row in table for cell in row]
    return sum(bool(re.search(r"\d[,\s]", cell)) and not is_number(cell) for cell in cells)

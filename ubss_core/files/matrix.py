"""A matrix as a text file, or as pasted text."""

from json import detect_encoding
from pathlib import Path

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.files.cells import content_lines, from_code, from_spreadsheet, is_number, parse_number
from ubss_core.files.labels import without_labels
from ubss_core.spatial.panned import as_matrix

__all__ = ["format_matrix", "parse_matrix", "parse_number", "read_matrix"]

MAX_CHARACTERS = 20_000
MAX_BYTES = 4 * (MAX_CHARACTERS + 2)  # in any encoding, enough to tell that a file is past that limit


def format_matrix(matrix: Array) -> str:
    """Numbers only, one line a channel, with every digit kept."""
    return "".join(",".join(map(repr, row)) + "\n" for row in matrix.tolist())


def read_matrix(path: Path | str) -> Array:
    with Path(path).open("rb") as file:
        return parse_matrix(file.read(MAX_BYTES))


def parse_matrix(content: str | bytes) -> Array:
    """A checked matrix (m, M). Whatever is not certainly a label must be a number."""
    text = content if isinstance(content, str) else content.decode(detect_encoding(content), "replace")
    if "\0" in text or len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The matrix must be plain text of at most {MAX_CHARACTERS} characters. Save it as CSV.", "matrix"
        )
    lines = content_lines(text.lstrip("\ufeff"))
    table = from_code(lines) or without_labels(from_spreadsheet(lines))
    if not table:
        raise InputError(
            "No rows of numbers were found. Give one row a channel, one column a source.", "matrix"
        )
    for r, row in enumerate(table, 1):
        for c, cell in enumerate(row, 1):
            if cell and not is_number(cell):
                raise InputError(
                    f"Row {r}, column {c} of the matrix is {cell[:20]!r}. Type a real number.", "matrix"
                )
        if len(row) != len(table[0]):
            raise InputError(
                f"Row {r} of the matrix has {len(row)} entries, but row 1 has {len(table[0])}. "
                "Give every row one number a source.",
                "matrix",
            )
    return as_matrix([[parse_number(cell) for cell in row] for row in table])

"""Which rows and columns of a table are labels. Only what is certainly one is dropped:

1. rows of words above or below the numbers, columns of words beside them, and totals;
2. a first row or column that counts 1, 2, 3 or 0, 1, 2, if the corner cell is empty or a word like Channel.

Any other first row or column that counts could be either, and is refused.
"""

import re

from ubss_core.base.errors import InputError
from ubss_core.files.cells import Table, is_number, parse_number

LETTER = r"[^\W\d_]|\ufffd"  # the second stands for a letter of an unknown encoding
WORDS = re.compile(rf"^\W*({LETTER})|({LETTER}){{3}}")
STANDS_FOR_A_NUMBER = re.compile(
    r"^[-+]?(nan|inf|infinity|n/?a|null|none)$|^#\w|^=|π|\bpi\b|\b(sqrt|sind?|cosd?|tand?|exp)\b",
    re.IGNORECASE,
)
AXIS = r"(ch|chan|channel|mic|microphone|sensor|mixture|source|row|index|id)s?"
CORNER = re.compile(rf"(\W*({AXIS}|no|nr|number))*\W*", re.IGNORECASE)
TOTALS = ("total", "sum")


def without_labels(table: Table) -> Table:
    """The cells that must be numbers."""
    headings, body = _headings_and_body([row for row in table if any(row)])
    if len(body) > 1 and _filled(body[-1])[0].lower() in TOTALS:
        body = body[:-1]
    if not body:
        return []

    # Margins: empty columns, and one of totals.
    used = [c for row in [headings, *body] for c, cell in enumerate(row) if cell]
    has_totals = headings and _filled(headings)[-1].lower() in TOTALS
    inside = slice(min(used), max(used) if has_totals else max(used) + 1)
    headings, body = headings[inside], [row[inside] for row in body]

    if len(body) > 1 and _has_corner(body[0]) and _counts(body[0][1:]):
        below = _first_column(body[1:])
        if _counts(below) or all(map(_is_words, below)):
            headings, body = body[0], body[1:]
    if _has_corner(headings) and len(headings) == len(body[0]) and _counts(_first_column(body)):
        return _without_word_columns([row[1:] for row in body])
    if _has_corner(headings) and headings[0] and all(map(str.isdigit, _first_column(body))):
        raise _either("column", _first_column(body))
    body = _without_word_columns(body)
    _refuse_counting(body, headings)
    return body


def _headings_and_body(table: Table) -> tuple[list[str], Table]:
    """The headings, if there are any, and the rows from the first that holds data to the last."""
    numeric = [row for row in table if any(map(is_number, row))]
    if not numeric:
        return [], []
    fullest = max(numeric, key=lambda row: sum(map(is_number, row)))
    label = _filled(fullest)[0] if _is_words(_filled(fullest)[0]) else None

    def is_text(row: list[str], *, above: bool) -> bool:
        cells = _filled(row)
        n_numbers, as_wide = sum(map(is_number, cells)), len(cells) == len(_filled(fullest))
        if not _is_words(cells[0]) or (label and _unnumbered(cells[0]) == _unnumbered(label)):
            return False
        if as_wide:  # headings, or else a damaged row of data
            return above and not n_numbers
        return n_numbers <= (0 if label else 1)  # "Week, 3" is a title, unless the data's rows look like it

    first, last = 0, len(table) - 1
    while first < last and is_text(table[first], above=True):
        first += 1
    while first < last and is_text(table[last], above=False):
        last -= 1
    has_headings = first > 0 and len(_filled(table[first - 1])) > 1
    return table[first - 1] if has_headings else [], table[first : last + 1]


def _without_word_columns(body: Table) -> Table:
    while all(row and _is_words(row[0]) for row in body):
        body = [row[1:] for row in body]
    while all(row and _is_words(row[-1]) for row in body):
        body = [row[:-1] for row in body]
    return body


def _refuse_counting(body: Table, headings: list[str]) -> None:
    """Whole numbers that count, beside numbers that aren't whole, may well be labels."""
    if all(parse_number(cell).is_integer() for row in body for cell in row if is_number(cell)):
        return
    if len(body) > 2 and _counts(body[0]):
        raise _either("row", body[0])
    column = _first_column(body)
    # 0, 1 is just a source panned hard right, unless it is the one column with no heading.
    panned_right = column == ["0", "1"] and len(headings) != len(body[0]) - 1
    if len(body[0]) > 2 and _counts(column) and not panned_right:
        raise _either("column", column)


def _either(line: str, cells: list[str]) -> InputError:
    return InputError(
        f"The first {line}, {', '.join(cells)[:40]}, may be headings or numbers. Delete it if it only labels "
        f"the rest; otherwise write {cells[-1][:20]} as {cells[-1][:20]}.0.",
        "matrix",
    )


def _is_words(cell: str) -> bool:
    return bool(WORDS.search(cell)) and not STANDS_FOR_A_NUMBER.search(cell)


def _has_corner(row: list[str]) -> bool:
    return len(row) > 1 and bool(CORNER.fullmatch(row[0]))


def _counts(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _first_column(rows: Table) -> list[str]:
    return [row[0] if row else "" for row in rows]


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _unnumbered(label: str) -> str:
    """The same for "Mic 1" and "Mic 2", and different for a bare "Mic"."""
    return re.sub(r"\d+", "#", label)

"""A block of cells from the clipboard, laid into a grid."""

from ubss_core.base.errors import InputError
from ubss_core.files.cells import Table, content_lines, from_code, from_spreadsheet, is_number


def pasted_into(grid: Table, text: str, top: int, left: int) -> Table:
    """The grid with the block's first cell at row `top` and column `left`, as in a spreadsheet."""
    block = _block(text)
    height, width = len(block), max(map(len, block))
    room_down, room_across = len(grid) - top, len(grid[0]) - left
    if height > room_down or width > room_across:
        raise InputError(
            f"The pasted block is {height} × {width}, but from that cell the grid has room for {room_down} × "
            f"{room_across}. Paste it into the first cell, without headings, or make the grid larger first."
        )
    filled = [list(row) for row in grid]
    for row, cells in enumerate(block, top):
        filled[row][left : left + len(cells)] = cells
    return filled


def _block(text: str) -> Table:
    lines = text.strip("\r\n").splitlines()
    if "\t" in text:  # how every spreadsheet copies; a blank cell keeps its place
        return [[cell.strip() for cell in line.split("\t")] for line in lines]
    lines = content_lines(text)
    if len(lines) > 1 and "," in text and all(map(is_number, lines)):
        raise InputError(
            "The pasted lines could be one column with decimal commas, or two columns. Use decimal points "
            "for one column, or spaces between two."
        )
    block = from_code(lines) or from_spreadsheet(lines)
    if not any(block):
        raise InputError("The pasted text holds no cells. Copy the numbers again.")
    return block

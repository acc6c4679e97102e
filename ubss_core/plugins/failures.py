"""What to tell a user whose own code has failed."""

from pathlib import Path
from traceback import extract_tb

from ubss_core.base.errors import InputError

LONGEST_MESSAGE = 400  # some libraries put a whole array into theirs


def explained(error: BaseException, own_file: str) -> str:
    """One sentence: the error, and the last line of `own_file` that led to it."""
    text = str(error).strip()[:LONGEST_MESSAGE].rstrip(".")
    if not isinstance(error, InputError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == own_file]
    if not lines:
        return f"{text}."
    place = f" of {Path(own_file).name}" if Path(own_file).is_file() else ""  # a notebook's cell has no name
    return f"{text} (line {lines[-1]}{place})."

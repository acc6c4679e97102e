"""Names and numbers on a page. What a user typed, or named a file, always stays plain text."""

import math
import re
from collections.abc import Iterable, Sequence

from ubss_core.plots.colours import COLOURS

MAX_NAME = 60  # at four bytes a letter, still within a file name's 255


def for_markdown(text: str) -> str:
    """Escaped for labels, captions and messages, all of which Streamlit reads as Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Links and icons are found after unescaping; a word joiner breaks them up unseen.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def for_file_name(text: str) -> str:
    """Without what Windows forbids in a name, and without a start that hides a file or reads as an option."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", text[:MAX_NAME]).lstrip(".- ") or "source"


def swatch(index: int, name: str) -> str:
    """Markdown for a source's name after a dot of its colour."""
    return f':color[●]{{foreground="{COLOURS[index]}"}}\u00a0{for_markdown(name)}'


def signed(value: float, shape: str) -> str:
    """With a true minus sign."""
    return format(value, shape).replace("-", "−")


def decibels(value: float) -> str:
    return "silent" if math.isnan(value) else f"{signed(value, '.1f')} dB"


def in_the_queue(place: int) -> str:
    return f"Others are separating. You are **number {place}** in the queue"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Markdown, from cells that are Markdown."""
    return "\n".join("| " + " | ".join(row) + " |" for row in [heads, ["---"] * len(heads), *rows])

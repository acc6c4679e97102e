"""Names and numbers on a page. What a user typed, or named a file, always stays plain text."""

import html
import math
import re

from ubss_core.plots.colours import COLOURS


def for_markdown(text: str) -> str:
    """Escaped for labels, captions and messages, all of which Streamlit reads as Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)
    # Links and icons are found after unescaping; a word joiner breaks them up unseen.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def for_plot(text: str) -> str:
    """Escaped for Plotly, which reads tags in names and titles."""
    return html.escape(text, quote=False)


def swatch(index: int, name: str) -> str:
    """Markdown for a source's name after a dot of its colour."""
    return f':color[●]{{foreground="{COLOURS[index]}"}}\u00a0{for_markdown(name)}'


def decibels(value: float) -> str:
    return "silent" if math.isnan(value) else f"{value:.1f} dB".replace("-", "−")

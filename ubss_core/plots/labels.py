"""Text in figures. What a user typed, or named a file, always stays plain text."""

import html


def for_plot(text: str) -> str:
    """Escaped for Plotly, which reads tags in names and titles."""
    return html.escape(text, quote=False)

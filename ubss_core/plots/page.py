"""One HTML file that holds everything it needs."""

from html import escape

from ubss_core.plots.figures import Figure, height_of

STYLE = """
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; }
h2 { margin: 3rem 0 .25rem; line-height: 1.25; }
small, .aside { color: #566073; }
"""
# The policy makes the browser refuse any request, whatever Plotly might try.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:; media-src data:"
)
AXIS = {"gridcolor": "#e3e6ec", "zerolinecolor": "#b5bcc9", "automargin": True}
LOOK = {
    "font": {"size": 14},
    "margin": {"l": 10, "r": 10, "t": 44, "b": 10},
    "title": {"x": 0, "xref": "paper", "font": {"size": 15}},
    "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
    "xaxis": AXIS,
    "yaxis": AXIS,
}


def whole_page(title: str, style: str, body: str) -> str:
    from plotly.offline import get_plotlyjs

    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}"><link rel="icon" href="data:,">
<title>{escape(title)}</title><style>{STYLE}{style}</style>
<script>{get_plotlyjs()}</script></head>
<body><h1>{escape(title)}</h1>{body}</body></html>"""


def drawn(figure: Figure) -> str:
    from plotly.io import to_html

    styled = figure | {"layout": figure["layout"] | {"template": {"layout": LOOK}}}
    config = {"displayModeBar": False, "showSendToCloud": False}
    height = f"{height_of(figure) + 30}px"
    return to_html(
        styled, config, include_plotlyjs=False, full_html=False, default_height=height, validate=False
    )

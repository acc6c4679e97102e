"""An evaluation's picture."""

from html import escape

import pandas as pd

from ubss_core.plots.colours import method_colour
from ubss_core.plots.figures import Figure, axis, figure

CASES_BELOW = 0.25  # of a row, so that the dots don't hide the interval


def sdr_by_method(summary: pd.DataFrame, cases: pd.DataFrame) -> Figure:
    """A row for each method: its mean SDR with the 95 % interval, over a dot for each case."""
    traces = []
    for row, (method, means) in enumerate(summary.iterrows()):
        own, colour = cases[cases["method"] == method], method_colour(str(method))
        shared = {"mode": "markers", "name": escape(str(method), False), "hoverinfo": "x+text"}
        dots = {"x": own["sdr"].tolist(), "y": [row + CASES_BELOW] * len(own)}
        dots |= {"text": [escape(name, False) for name in own["case"]]}
        traces.append(shared | dots | {"marker": {"color": colour, "size": 7, "opacity": 0.5}})
        interval = {"array": [means["sdr_margin"]], "color": colour, "thickness": 2}
        mean = {"x": [means["sdr"]], "y": [row], "text": "Mean", "error_x": interval}
        traces.append(shared | mean | {"marker": {"color": colour, "size": 13, "symbol": "diamond"}})
    names = [escape(str(method), False) for method in summary.index]
    rows = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.4, -0.5]}
    return figure(
        "Mean SDR with its 95 % interval, and each case",
        traces,
        xaxis=axis("Image SDR (dB)", hoverformat=".1f"),
        yaxis=rows | {"zeroline": False},
        showlegend=False,
        meta={"height": 90 + 44 * len(names)},
    )

"""The directions of a matrix's columns."""

from collections.abc import Sequence

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure
from ubss_core.plots.labels import for_plot
from ubss_core.signals.directions import unit_columns

GRID = {"gridcolor": NEUTRAL, "showgrid": False, "zerolinecolor": NEUTRAL}


def directions(matrix: Array, names: Sequence[str]) -> Figure:
    """Each column as a line through the origin: flat for two channels, else in the first three."""
    axes = "xyz"[: len(matrix)]
    traces = [
        {
            "type": "scatter3d" if len(axes) == 3 else "scatter",
            "mode": "lines+markers",
            "name": for_plot(name),
            "hoverinfo": "name",
            "line": {"color": COLOURS[i], "width": 6 if len(axes) == 3 else 3},
            "marker": {"size": [0, 12], "opacity": 1},
        }
        | {axis: np.array([-entry, entry]) for axis, entry in zip(axes, column, strict=False)}
        for i, (name, column) in enumerate(zip(names, unit_columns(matrix).T, strict=True))
    ]
    labels = {
        f"{axis}axis": {"title": {"text": f"Ch {i + 1}"}, "range": [-1.05, 1.05], "showticklabels": False}
        | GRID
        for i, axis in enumerate(axes)
    }
    title = "Each column is a direction" + (" (channels 1 to 3)" if len(matrix) > 3 else "")
    layout: Figure = {"title": {"text": title}, "showlegend": False, "uirevision": len(axes)}
    if len(axes) == 3:
        layout["scene"] = labels | {
            "aspectmode": "cube",
            "camera": {"eye": {"x": 0.75, "y": -1.75, "z": 0.65}, "center": {"z": -0.15}},
        }
        layout["margin"] = {"l": 0, "r": 0, "b": 0}
    else:
        layout |= {
            "xaxis": labels["xaxis"] | {"scaleanchor": "y", "constrain": "domain"},
            "yaxis": labels["yaxis"],
        }
    return {"data": traces, "layout": layout}

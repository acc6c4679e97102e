"""The 2006 algorithm's columns and exponents, batch by batch."""

from collections.abc import Sequence

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.signals.directions import unit_columns

BATCHES = axis("Batch")


def _curves(values: Array, names: Sequence[str], **line: object) -> list[dict]:
    """One for each column of (batches, M)."""
    return [
        {"y": row, "name": for_plot(name), "mode": "lines", "line": {"color": COLOURS[i]} | line}
        for i, (name, row) in enumerate(zip(names, values.T, strict=True))
    ]


def directions(columns: Array, truth: Array | None, names: Sequence[str]) -> Figure:
    """Unit columns (batches, m, M) as angles: in the plane for stereo, else from where they should end."""
    target = columns[-1] if truth is None else unit_columns(truth)
    if columns.shape[1] > 2:
        cosines = np.minimum(np.abs(np.sum(columns * target, axis=1)), 1)
        title = f"Angle from the {'final' if truth is None else 'true'} column"
        yaxis = axis("Degrees", rangemode="tozero")
        return figure(title, _curves(np.degrees(np.arccos(cosines)), names), xaxis=BATCHES, yaxis=yaxis)
    goal = np.degrees(np.arctan2(target[1], target[0])) % 180
    turns = np.unwrap(np.degrees(np.arctan2(columns[:, 1], columns[:, 0])), period=180, axis=0)
    traces = _curves(turns - 180 * np.round((turns[-1] - goal) / 180), names)
    if truth is not None:
        dotted = _curves(np.tile(goal, (len(columns), 1)), names, dash="dot", width=1.5)
        traces += [trace | {"showlegend": False} for trace in dotted]
    title = "Direction" + (" (dotted: true, never seen)" if truth is not None else "")
    return figure(title, traces, xaxis=BATCHES, yaxis=axis("Degrees from channel 1"))


def exponents(history: Array, names: Sequence[str]) -> Figure:
    """Exponents (batches, M) as a coloured strip for each source; as curves they would hide each other."""
    shades = {0.8: "#3b4cc0", 1.0: "#8db0fe", 3.0: "#f4a261"}
    edges = np.linspace(0, 1, len(shades) + 1)
    scale = [[edge, shade] for i, shade in enumerate(shades.values()) for edge in edges[i : i + 2]]
    strips = {"type": "heatmap", "z": np.searchsorted(list(shades), history.T), "zmin": -0.5, "zmax": 2.5}
    strips |= {"y": list(map(for_plot, names)), "colorscale": scale, "ygap": 6, "hoverinfo": "skip"}
    key = {
        "tickvals": [0, 1, 2],
        "ticktext": [f"p = {p:g}" for p in shades],
        "thickness": 14,
        "outlinewidth": 0,
    }
    yaxis = {"autorange": "reversed", "showgrid": False, "type": "category"}
    return figure(
        "Exponent, set by each batch's kurtosis", [strips | {"colorbar": key}], xaxis=BATCHES, yaxis=yaxis
    )

"""ICA's two steps as clouds of samples, and the negentropy that guides the second."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL, method_colour
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.whitening import Unmixing

DEVIATIONS = 4.5  # the pictures' reach


def samples(view: Unmixing, through: Array, title: str, truth: Array | None, names: Sequence[str]) -> Figure:
    """The samples in the first two rows of `through` (K, m), with the true columns (m, M) as lines."""
    points = through @ view.shown
    reach = DEVIATIONS * float(points[:2].std(axis=1).max())
    dots = {"x": points[0], "y": points[1], "mode": "markers", "name": "Samples"}
    traces: list[dict[str, Any]] = [dots | {"marker": {"color": NEUTRAL, "size": 3, "opacity": 0.6}}]
    for i, column in enumerate(() if truth is None else (through @ truth).T):
        x, y = np.outer(column[:2] / np.linalg.norm(column), [-reach, reach])
        line = {"color": COLOURS[i], "width": 2.5}
        traces.append({"x": x, "y": y, "mode": "lines", "line": line, "name": for_plot(names[i])})
    bare = {"range": [-reach, reach], "showticklabels": False, "showgrid": False, "constrain": "domain"}
    return figure(
        title,
        [trace | {"hoverinfo": "skip"} for trace in traces],
        xaxis=bare | {"scaleanchor": "y"},
        yaxis=bare,
        showlegend=False,
        uirevision=reach,
    )


def steps(view: Unmixing, degrees: float, truth: Array | None, names: Sequence[str]) -> list[Figure]:
    """The channels, whitened, then turned."""
    stages = {
        "The channels": np.eye(len(view.shown)),
        "1 · Whitened": view.whitening,
        f"2 · Turned by {degrees:.0f}°": view.at(degrees),
    }
    return [samples(view, through, title, truth, names) for title, through in stages.items()]


def negentropy(view: Unmixing, degrees: float) -> Figure:
    """How far from Gaussian the outputs are at each angle, with a dot at this one."""
    colour = method_colour("fastica")
    curve = {
        "x": view.degrees,
        "y": view.negentropies,
        "mode": "lines",
        "line": {"color": colour},
        "name": "Negentropy",
    }
    here = {"x": [degrees], "y": [np.interp(degrees, view.degrees, view.negentropies)], "name": "This angle"}
    return figure(
        "How far from Gaussian",
        [curve, here | {"mode": "markers", "marker": {"color": colour, "size": 15}}],
        xaxis=axis("Angle", ticksuffix="°", zeroline=False),
        yaxis=axis("Negentropy", showticklabels=False),
        showlegend=False,
    )

"""The clustering's masks, and the order of its sources across the bins."""

from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import owner_palette
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.views.clustering import Clustering


def masks(view: Clustering, owners: Array, title: str) -> Figure:
    """Each loud TF point in the colour of the source that gets the most of it."""
    cells = _cells(view, owners) | {"dx": view.frame_seconds}
    xaxis = axis("Time (s)", showgrid=False, zeroline=False)
    return figure(title, [cells], xaxis=xaxis, yaxis=_frequencies(view, owners))


def order(view: Clustering, holders: Array, share_in_order: float | None) -> Figure:
    """One column an output, in the colour of the true source that it holds in each bin."""
    cells = _cells(view, holders + np.uint8(1)) | {"x0": 1, "dx": 1, "xgap": 5}
    xaxis = axis("Output", dtick=1, showgrid=False)
    return figure(
        f"{int(100 * (share_in_order or 0))}% of bins in order",
        [cells],
        xaxis=xaxis,
        yaxis=_frequencies(view, holders),
    )


def _cells(view: Clustering, shades: Array) -> dict[str, Any]:
    palette = owner_palette("rgba(128,128,128,0)")
    scale = {"colorscale": palette["colorscale"], "zmin": palette["cmin"], "zmax": palette["cmax"]}
    return scale | {
        "type": "heatmap",
        "z": shades,
        "dy": view.bin_hz,
        "showscale": False,
        "hoverinfo": "skip",
    }


def _frequencies(view: Clustering, rows: Array) -> dict[str, Any]:
    return axis("Frequency (Hz)", range=[0, len(rows) * view.bin_hz], showgrid=False, zeroline=False)

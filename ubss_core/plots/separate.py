"""The figures of a separation."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.spectrogram import loudest_bin


def variances(signal: Array, sample_rate: int, name: str, index: int) -> Figure:
    """A source's power over time in its strongest bin, against one variance for all of it."""
    hertz, times, levels, overall = loudest_bin(signal, sample_rate)
    flat = {
        "name": "One variance for the source",
        "mode": "lines",
        "line": {"color": NEUTRAL, "dash": "dash"},
    }
    traces: list[Figure] = [
        {"x": times, "y": levels, "name": "Its power at each point", "line": {"color": COLOURS[index]}},
        {"x": times[[0, -1]], "y": np.full(2, overall)} | flat,
    ]
    return figure(
        f"{for_plot(name)} at {hertz:.0f} Hz",
        traces,
        xaxis={"ticksuffix": " s", "zeroline": False},
        yaxis={"ticksuffix": " dB", "zeroline": False},
    )

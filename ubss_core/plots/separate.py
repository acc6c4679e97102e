"""The figures of a separation."""

from collections.abc import Sequence

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.pipeline.diagnosis import Diagnosis
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.spectrogram import RANGE_DB, loudest_bin, mel_levels

REACHED = "#2a9d6f"
LOST = {"count": "#9b59d0", "spatial model": "#4477dd", "noise": "#8c8c8c", "separator": "#e0405f"}


def losses(diagnosis: Diagnosis) -> Figure:
    """One bar: the score that was reached, then what each cause costs, up to the best that could be."""
    bar = {"type": "bar", "orientation": "h", "y": [""], "hoverinfo": "name"}
    reached = {"x": [diagnosis.sdr], "name": f"Reached: {diagnosis.sdr:.1f} dB", "marker": {"color": REACHED}}
    traces: list[Figure] = [bar | reached]
    start = diagnosis.sdr
    for cause, loss in diagnosis.losses.items():
        marker = {"color": LOST[cause], "pattern": {"shape": "/", "solidity": 0.6}}
        named = {"name": f"Lost to the {cause}: {loss:.1f} dB", "showlegend": bool(round(loss, 1))}
        traces.append(bar | named | {"x": [loss], "base": [start], "marker": marker})
        start += loss
    baseline = {"x0": diagnosis.baseline, "x1": diagnosis.baseline, "y0": 0, "y1": 1, "yref": "paper"}
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    return figure(
        "",
        traces,
        barmode="overlay",
        xaxis=axis("Mean image SDR", ticksuffix=" dB"),
        yaxis={"visible": False},
        shapes=[baseline | {"type": "line", "line": {"color": NEUTRAL, "dash": "dot", "width": 3}}],
        annotations=[
            above
            | {
                "x": diagnosis.baseline,
                "xanchor": "left",
                "text": f"Doing nothing: {diagnosis.baseline:.1f}",
            },
            above | {"x": diagnosis.ceiling, "xanchor": "right", "text": f"At best: {diagnosis.ceiling:.1f}"},
        ],
        margin={"t": 48},
    )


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


def spectrograms(signals: Array, sample_rate: int, labels: Sequence[str]) -> Figure:
    """Signals (k, n) one above another, as the player draws them."""
    levels, ticks = mel_levels(signals, sample_rate)
    count, bands, columns = levels.shape
    cells = {"type": "heatmap", "dx": signals.shape[1] / sample_rate / columns, "coloraxis": "coloraxis"}
    hertz = {
        "tickvals": [(bands - 1) * height for height in ticks.values()],
        "ticktext": [f"{hz / 1000:g} kHz" for hz in ticks],
    }
    return figure(
        "",
        [
            cells | {"z": RANGE_DB * (each / 255 - 1), "yaxis": f"y{i + 1}", "name": labels[i]}
            for i, each in enumerate(levels)
        ],
        grid={"rows": count, "columns": 1, "pattern": "coupled"},
        coloraxis={"colorscale": "Inferno", "colorbar": {"ticksuffix": " dB"}},
        xaxis={"ticksuffix": " s"},
        height=120 + 150 * count,
        **{f"yaxis{i + 1}": axis(label) | hertz for i, label in enumerate(labels)},
    )

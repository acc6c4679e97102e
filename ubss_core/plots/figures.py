"""Plotly figures as plain dicts, for the report and the pages alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL, method_colour
from ubss_core.plots.spread import summarise

Figure = dict[str, Any]
"""{"data": [traces], "layout": {...}}. Plain dicts skip Plotly's slow validation."""

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")
WAVEFORM_POINTS = 1500


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | more


SIR = axis("SIR (dB)")
MATRIX_ERROR = axis("Matrix error ε<sub>A</sub>", type="log", exponentformat="power", minorloglabels="none")


def figure(title: str, traces: list[dict[str, Any]], **layout: Any) -> Figure:
    return {"data": traces, "layout": {"title": {"text": title}} | layout}


def height_of(figure: Figure) -> int:
    return figure["layout"].get("meta", {}).get("height", 320)


def compare(
    title: str,
    table: pd.DataFrame,
    x: str,
    y: str,
    xaxis: dict[str, Any],
    yaxis: dict[str, Any] = SIR,
    *,
    bars: bool = False,
    centre: str = "mean",
) -> Figure:
    """Each method's mean of `y` against `x` with its 95 % interval, or its median, as curves or bars."""
    traces = []
    for number, (method, rows) in enumerate(summarise(table, ["method", x], y).groupby("method", sort=False)):
        colour, values, above = method_colour(method), rows[centre], rows["margin"].fillna(0)
        trace = {"name": method, "x": rows[x].tolist(), "y": values.tolist(), "marker": {"color": colour}}
        if centre == "mean":
            # A log axis has no room for an interval that reaches zero, so such a bar ends a decade down.
            below = np.minimum(above, 0.9 * values) if yaxis.get("type") == "log" else above
            trace["error_y"] = {"array": above.tolist(), "arrayminus": below.tolist(), "thickness": 1.2}
            trace["error_y"] |= {"color": NEUTRAL if bars else colour, "width": 3}
        if bars:
            trace["type"] = "bar"
        else:
            trace["mode"] = "lines+markers"
            trace["marker"] |= {"size": 9, "symbol": SYMBOLS[number % len(SYMBOLS)]}
        traces.append(trace)
    ticks = {} if bars else {"tickvals": table[x].unique().tolist()}
    shape = ".1e" if yaxis.get("type") == "log" else ".2f"
    return figure(title, traces, xaxis=ticks | xaxis, yaxis=yaxis | {"hoverformat": shape}, showlegend=True)


def waveforms(
    title: str, signals: Array, names: Sequence[str] | None = None, peaks: Array | None = None
) -> Figure:
    """Signals (rows, n) one above another, scaled by `peaks`. No names means channels."""
    peaks = np.abs(signals).max(axis=1) if peaks is None else peaks
    step = max(2 * signals.shape[1] // WAVEFORM_POINTS, 1)
    if step > 1:  # each stretch's lowest and highest value draw the same outline
        stretches = signals[:, : signals.shape[1] // step * step].reshape(len(signals), -1, step)
        signals = np.stack([stretches.min(axis=2), stretches.max(axis=2)], axis=2).reshape(len(signals), -1)
    traces = [
        {"y": 0.48 * row / peaks[i] - i, "dx": max(step / 2, 1), "mode": "lines", "hoverinfo": "skip"}
        | {"line": {"width": 1, "color": COLOURS[i] if names else NEUTRAL}}
        for i, row in enumerate(signals)
    ]
    labels = list(names or (f"Channel {i + 1}" for i in range(len(signals))))
    rows = {"tickvals": list(range(0, -len(labels), -1)), "ticktext": labels, "zeroline": False}
    yaxis = rows | {"range": [0.3 - len(labels), 0.7]}
    return figure(title, traces, xaxis=axis("Sample"), yaxis=yaxis, showlegend=False)


def cloud(title: str, points: Array, mixing: Array, names: Sequence[str]) -> Figure:
    """Points (3, N) in channel space, with the true columns (3, M) as lines."""
    reach = float(np.quantile(np.abs(points), 0.985))
    dots = {"mode": "markers", "marker": {"size": 1.8, "color": NEUTRAL}, "showlegend": False}
    traces = [dict(zip("xyz", points, strict=True)) | dots]
    for i, (name, column) in enumerate(zip(names, mixing.T, strict=True)):
        line = {"mode": "lines", "name": name, "line": {"color": COLOURS[i], "width": 3}}
        traces.append(dict(zip("xyz", np.outer(column, [-reach, reach]), strict=True)) | line)
    walls = {f"{letter}axis": {"range": [-reach, reach], "visible": False} for letter in "xyz"}
    scene = walls | {"aspectmode": "cube", "camera": {"eye": {"x": 0.2, "y": 0.75, "z": 1.15}}}
    return figure(
        title, [trace | {"type": "scatter3d", "hoverinfo": "skip"} for trace in traces], scene=scene
    )


def numbers(title: str, matrix: Array, names: Sequence[str]) -> Figure:
    """A matrix (m, M), written out."""
    cells = {"type": "heatmap", "z": matrix.tolist(), "x": list(names), "texttemplate": "%{z:.4f}"}
    cells |= {"zmin": -1, "zmax": 1, "showscale": False, "xgap": 3, "ygap": 3, "hoverinfo": "skip"}
    cells |= {"colorscale": [[0, "#9cc3e6"], [0.5, "#f2f2f2"], [1, "#f3c488"]], "textfont": {"size": 15}}
    bare = {"ticks": "", "showgrid": False, "zeroline": False}
    yaxis = bare | {"autorange": "reversed", "showticklabels": False}
    return figure(title, [cells], xaxis=bare, yaxis=yaxis, meta={"height": 190})

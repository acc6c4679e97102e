"""The 2009 paper's Fig. 8 and Fig. 3, and what ε does to the estimate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL, method_colour, owner_palette
from ubss_core.plots.figures import Figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.detection import Detection
from ubss_core.signals.directions import unit_columns

ACCENT = method_colour("ssd")
EYE = {"x": 0.65, "y": 0.72, "z": 0.9}
FRAMES, LAST_FRAME_POINTS = 120, 250
EPSILON_AXIS = {"type": "log", "title": {"text": "ε"}, "dtick": 1, "exponentformat": "none"}


def cloud(
    found: Detection, epsilon: float, axes: Sequence[int], truth: Array | None, estimate: Array | None
) -> Figure:
    """The points that ε picks (all the loud ones if it is infinite) in two or three channels' axes."""
    solid, names = len(axes) == 3, "xyz"[: len(axes)]
    kind = {"type": "scatter3d" if solid else "scatter", "hoverinfo": "skip"}
    dots = _dots(found, found.shown(epsilon), axes)
    marker = _palette(found) | {"color": dots.pop("marker.color"), "size": 2.2 if solid else 4}
    traces = [kind | dots | {"mode": "markers", "marker": marker}]

    def ends(column: Array, reach: float) -> dict[str, Any]:
        return {name: reach * np.array([-entry, entry]) for name, entry in zip(names, column, strict=True)}

    for i, column in enumerate(() if truth is None else unit_columns(truth)[list(axes)].T):
        line = {"color": COLOURS[i], "width": 3 if solid else 1.5}
        traces.append(kind | ends(column, 1.15) | {"mode": "lines", "line": line})
    for i, column in enumerate(() if estimate is None else estimate[list(axes)].T):
        ring = {
            "color": COLOURS[i],
            "symbol": "circle-open",
            "size": 8 if solid else 14,
            "line": {"width": 3},
        }
        spokes = {"mode": "markers" if truth is not None else "lines+markers", "line": {"color": COLOURS[i]}}
        traces.append(kind | ends(column, 1.15) | spokes | {"marker": ring})

    # Axes through the origin leave the cloud more room than a box would.
    for axis, column in zip(axes, np.eye(len(axes)), strict=True):
        label = {"text": ["", f"Ch {axis + 1}"], "textposition": "top center", "mode": "lines+text"}
        traces.append(kind | ends(column, 1.15) | label | {"line": {"color": NEUTRAL, "width": 1}})

    walls = {f"{name}axis": {"range": [-1.35, 1.35], "visible": False} for name in names}
    layout: Figure = {"title": {"text": _title(found, epsilon)}, "showlegend": False}
    layout["margin"] = {"l": 0, "r": 0, "b": 0}
    if solid:
        layout["scene"] = walls | {"aspectmode": "cube", "camera": {"eye": EYE}}
    else:
        layout |= walls | {"xaxis": walls["xaxis"] | {"scaleanchor": "y"}}
    return {"data": traces, "layout": layout}


def collapse(found: Detection, axes: Sequence[int]) -> tuple[dict[str, Any], list[str]]:
    """The cloud's points and titles for `play_button`, as ε falls until only lines are left."""
    total = len(found.imaginary)
    if total < 2:
        return {}, []
    ends = found.imaginary[[int(0.99 * (total - 1)), min(LAST_FRAME_POINTS, total // 10)]].clip(1e-4)
    epsilons = np.geomspace(ends[0], ends[1], FRAMES)
    counts = np.searchsorted(found.imaginary, epsilons)
    ranks = np.arange(total)
    first, last = np.searchsorted(-counts, -found.lots), np.searchsorted(-counts, -ranks) - 1
    drawn = np.flatnonzero(first <= last)
    if not len(drawn):
        return {}, []
    spans = {
        "first": np.tile(first[drawn], 2).astype(np.uint8),
        "last": np.tile(last[drawn], 2).astype(np.uint8),
    }
    return _dots(found, drawn, axes) | spans, [_title(found, epsilon) for epsilon in epsilons]


def plane(found: Detection, epsilon: float) -> Figure:
    """The picked points over the mixtures' spectrogram."""
    shown, (rows, columns) = found.shown(epsilon), found.levels.shape
    steps = {"dx": found.duration / columns, "dy": found.top_hertz / rows}
    greys = [[0, "rgba(128,128,128,0)"], [1, "rgba(128,128,128,0.6)"]]
    picture = {
        "type": "heatmap",
        "z": found.levels,
        "colorscale": greys,
        "showscale": False,
        "hoverinfo": "skip",
    }
    marker = _palette(found) | {"color": _shades(found, shown), "size": 5}
    dots = {"x": found.seconds[shown], "y": found.hertz[shown], "mode": "markers", "marker": marker}
    return {
        "data": [picture | steps, dots | {"hovertemplate": "%{x:.2f} s, %{y:.0f} Hz<extra></extra>"}],
        "layout": {
            "xaxis": {"title": {"text": "Time (s)"}, "range": [0, found.duration], "showgrid": False},
            "yaxis": {"title": {"text": "Frequency (Hz)"}, "range": [0, found.top_hertz], "showgrid": False},
            "margin": {"t": 10},
            "uirevision": found.top_hertz,
        },
    }


def errors(curve: dict[float, float], epsilon: float, error: float | None, method: str) -> Figure:
    """ε_A against ε, with the current setting marked."""
    points = {
        e: max(value, 1e-16) for e, value in (curve | ({} if error is None else {epsilon: error})).items()
    }
    x = sorted(points)
    y = {
        "type": "log",
        "title": {"text": "Matrix error ε<sub>A</sub>"},
        "exponentformat": "power",
        "dtick": 1,
    }
    return _against_epsilon(x, [points[e] for e in x], epsilon, f"The error of {for_plot(method)}", y, ".1e")


def yields(found: Detection, epsilon: float) -> Figure:
    """Against ε, how many picked points truly hold one source, or without the truth how many are picked."""
    x = [e for e in sorted({*np.geomspace(3e-4, 1, 30), epsilon}) if found.count(e)]
    if found.owners is None:
        y = {"type": "log", "title": {"text": "Points"}, "dtick": 1}
        return _against_epsilon(x, [found.count(e) for e in x], epsilon, "Points picked", y, "d")
    y = {"range": [0, 1.05], "tickformat": ".0%", "title": {"text": "Share"}}
    shares = [found.share_alone(e) for e in x]
    return _against_epsilon(x, shares, epsilon, "Picked points that truly hold one source", y, ".0%")


def _against_epsilon(
    x: Sequence[float], y: Sequence[Any], epsilon: float, title: str, y_axis: Figure, shape: str
) -> Figure:
    marker = {"size": [14 if e == epsilon else 0 for e in x], "opacity": 1}
    tip = f"ε = %{{x:.2g}}: %{{y:{shape}}}<extra></extra>"
    trace = {"x": x, "y": y, "mode": "lines+markers", "line": {"color": ACCENT}, "marker": marker}
    layout = {"title": {"text": title}, "xaxis": EPSILON_AXIS, "yaxis": y_axis}
    return {"data": [trace | {"hovertemplate": tip}], "layout": layout}


def _title(found: Detection, epsilon: float) -> str:
    if np.isinf(epsilon):
        return f"All {len(found.imaginary):,} loud points"
    return f"{found.count(epsilon):,} picked at ε = {epsilon:.2g}"


def _dots(found: Detection, chosen: Array, axes: Sequence[int]) -> dict[str, Any]:
    """Real and imaginary parts as separate dots. Lengths are compressed, which keeps every direction."""
    points = np.hstack([found.points[:, chosen].real, found.points[:, chosen].imag])
    sample = np.linalg.norm(found.points[:, :: len(found.imaginary) // 5000 + 1].real, axis=0)
    lengths = np.linalg.norm(points, axis=0) / ((np.quantile(sample, 0.9) if sample.size else 0) or 1)
    places = unit_columns(points) * 1.1 * np.tanh(np.sqrt(lengths))
    shades = {"marker.color": np.tile(_shades(found, chosen), 2)}
    return dict(zip("xyz", places[list(axes)], strict=False)) | shades


def _shades(found: Detection, chosen: Array) -> Array:
    return (np.zeros(len(chosen)) if found.owners is None else found.owners[chosen] + 1).astype(np.uint8)


def _palette(found: Detection) -> dict[str, Any]:
    return owner_palette(ACCENT if found.owners is None else NEUTRAL)

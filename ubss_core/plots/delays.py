"""Three ways to read delays from a pair of microphones. Truth is dotted or a cross; estimates are rings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL, method_colour, owner_palette
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.delays import PairView
from ubss_core.spatial.delayed import Delayed

LINE_POINTS = 600
VOTE_CELLS = 160
RING = {"symbol": "circle-open", "size": 17, "line": {"width": 3}}


def phases(
    view: PairView, lines: Delayed | None, names: Sequence[str], *, onsets_only: bool = False
) -> Figure:
    """The phase between the two channels against frequency, with the line that each of `lines` draws."""
    points = view.rising if onsets_only else view.loud
    shades = np.zeros(len(points.hertz)) if points.owners is None else points.owners + 1
    marker = owner_palette(NEUTRAL) | {"color": shades.astype(np.uint8)}
    dots = {"x": points.hertz, "y": points.degrees, "mode": "markers", "name": "Points"}
    traces = [dots | {"marker": marker | {"size": 3.5}}]
    hertz, notes = np.linspace(0, view.top_hertz, LINE_POINTS), {}
    if lines is not None:
        first, second = lines.matrices(hertz)[:, [0, view.channel]].transpose(1, 2, 0)
        for i, degrees in enumerate(np.degrees(np.angle(first * second.conj()))):
            degrees[1:][np.abs(np.diff(degrees)) > 180] = np.nan  # the pen lifts where the phase wraps
            line = {"color": COLOURS[i], "width": 1.5, "dash": "dot"}
            traces.append(
                {"x": hertz, "y": degrees, "mode": "lines", "line": line, "name": for_plot(names[i])}
            )
        longest = np.abs(_delays(view, lines)).max()
        if 2 * longest * view.top_hertz > 1:
            notes = _first_wrap(float(1 / (2 * longest)))
    return figure(
        "Only at onsets" if onsets_only else "Loud points",
        [trace | {"hoverinfo": "skip"} for trace in traces],
        xaxis=axis("Frequency (Hz)", range=[0, view.top_hertz], showgrid=False),
        yaxis=axis(f"Lag of channel {view.channel + 1}", range=[-185, 185], dtick=90, ticksuffix="°"),
        showlegend=False,
        uirevision=view.top_hertz,
        **notes,
    )


def histogram(view: PairView, truth: Delayed | None, names: Sequence[str]) -> Figure:
    """DUET's, with a ring on each peak that it takes."""
    found = view.histogram
    near = np.abs(found.delays) <= view.reach
    clear_to_solid = [[0, "rgba(120,130,150,0)"], [1, "rgba(120,130,150,1)"]]
    cells = {
        "type": "heatmap",
        "z": found.heights[:, near],
        "x": 1000 * found.delays[near],
        "y": found.attenuations,
    }
    traces = [
        cells | {"colorscale": clear_to_solid, "showscale": False, "hoverinfo": "skip", "name": "Votes"}
    ]
    rings = {"x": 1000 * view.peaks.delays[1], "y": _attenuations(view.peaks.gains), "name": "DUET's peaks"}
    traces.append(rings | {"mode": "markers", "marker": RING | {"color": method_colour("duet")}})
    if truth is not None:
        delays, levels = 1000 * _delays(view, truth), _attenuations(truth.gains[[0, view.channel]])
        for i, name in enumerate(names):
            cross = {"symbol": "x", "size": 11, "color": COLOURS[i]}
            traces.append(
                {
                    "x": delays[[i]],
                    "y": levels[[i]],
                    "mode": "markers",
                    "marker": cross,
                    "name": for_plot(name),
                }
            )
    return figure(
        "DUET's histogram",
        traces,
        xaxis=_delay_axis(view),
        yaxis=axis(
            "Level, a − 1/a", range=found.attenuations[[0, -1]].tolist(), showgrid=False, zeroline=False
        ),
        showlegend=False,
        uirevision=view.reach,
    )


def votes(view: PairView, found: Delayed, truth: Delayed | None, names: Sequence[str]) -> Figure:
    """The onsets' votes for each delay, with a ring above each delay that was taken."""
    edges = 1000 * np.linspace(-view.reach, view.reach, VOTE_CELLS + 1)
    heights = np.histogram(1000 * view.votes.delays[1], edges, weights=view.votes.weights)[0]
    bars = {
        "type": "bar",
        "x": (edges[:-1] + edges[1:]) / 2,
        "y": heights / (heights.max() or 1),
        "name": "Votes",
    }
    traces: list[dict[str, Any]] = [
        bars | {"marker": {"color": NEUTRAL, "line": {"width": 0}}, "hoverinfo": "skip"}
    ]
    for i, delay in enumerate(() if truth is None else 1000 * _delays(view, truth)):
        line = {"color": COLOURS[i], "dash": "dot", "width": 1.5}
        traces.append(
            {
                "x": [delay] * 2,
                "y": [0, 1.1],
                "mode": "lines",
                "line": line,
                "name": f"{for_plot(names[i])}, true",
            }
        )
    for i, delay in enumerate(1000 * _delays(view, found)):
        ring = {
            "mode": "markers",
            "marker": RING | {"color": COLOURS[i]},
            "name": f"{for_plot(names[i])}, found",
        }
        traces.append({"x": [delay], "y": [1.1]} | ring)
    yaxis = axis("Votes", range=[0, 1.2], showticklabels=False, showgrid=False)
    return figure(
        f"{len(view.votes.weights):,} onset frames vote",
        traces,
        xaxis=_delay_axis(view),
        yaxis=yaxis,
        bargap=0,
        showlegend=False,
        uirevision=view.reach,
    )


def _delays(view: PairView, model: Delayed) -> Array:
    return model.delays[view.channel] - model.delays[0]


def _attenuations(gains: Array) -> Array:
    """DUET's symmetric attenuation, from a pair's gains (2, M)."""
    ratios = np.abs(gains[1] / gains[0])
    return ratios - 1 / ratios


def _delay_axis(view: PairView) -> dict[str, Any]:
    reach = 1000 * view.reach
    title = f"Delay of channel {view.channel + 1} (ms)"
    return axis(title, range=[-reach, reach], showgrid=False, zeroline=False, hoverformat=".3f")


def _first_wrap(hertz: float) -> dict[str, Any]:
    line = {"type": "line", "x0": hertz, "x1": hertz, "y0": 0, "y1": 1, "yref": "paper"}
    label = {"x": hertz, "y": 1, "yref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    return {
        "shapes": [line | {"line": {"color": NEUTRAL, "width": 1.5, "dash": "dash"}}],
        "annotations": [label | {"text": f"Aliasing from {hertz:,.0f} Hz", "font": {"size": 12}}],
        "margin": {"t": 60},
    }

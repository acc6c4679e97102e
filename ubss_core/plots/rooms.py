"""A room: its floor plan, and its impulse responses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.delays import loci
from ubss_core.scenes.rooms import LEAD_SAMPLES, SPEED_OF_SOUND, Room
from ubss_core.spatial.delayed import Delayed

DIRECT_MARGIN_MS = 0.6  # shown before the first arrival and after the last
SHORTEST_MS, LONGEST_MS = 20, 120  # of the whole response, of which the first third is shown


def floor_plan(room: Room, names: Sequence[str], found: Delayed | None = None) -> Figure:
    """From above. `found` adds the places that each source's estimated delays point to."""
    width, depth, _ = room.size
    walls = {"x": [0, width, width, 0, 0], "y": [0, 0, depth, depth, 0], "mode": "lines", "name": "Walls"}
    traces: list[dict[str, Any]] = [walls | {"line": {"color": NEUTRAL, "width": 3}, "hoverinfo": "skip"}]
    for i, delays in enumerate(() if found is None else found.delays.T):
        for curve in loci(room, delays):
            line = {"color": COLOURS[i], "width": 2.5}
            traces.append(_at(curve, f"{for_plot(names[i])}, found") | {"mode": "lines", "line": line})
    microphones = {"mode": "markers", "marker": {"color": NEUTRAL, "size": 9, "symbol": "square"}}
    traces.append(_at(np.array(room.microphones), "Microphones") | microphones)
    for i, place in enumerate(room.sources):
        dot = {"mode": "markers+text", "text": [i + 1], "textfont": {"color": "#fff"}}
        traces.append(
            _at(np.array([place]), for_plot(names[i])) | dot | {"marker": {"color": COLOURS[i], "size": 22}}
        )
    metres = {"ticksuffix": " m", "showgrid": False, "zeroline": False, "constrain": "domain"}
    return figure(
        "The floor plan" if found is None else "Where the found delays point",
        traces,
        xaxis=metres | {"range": [-0.1, width + 0.1], "scaleanchor": "y"},
        yaxis=metres | {"range": [-0.1, depth + 0.1]},
        showlegend=False,
        uirevision=str(room.size),
    )


def responses(room: Room, sample_rate: int, names: Sequence[str]) -> Figure:
    """One row a source: the direct sound's arrival at each microphone, and the echoes at the first."""
    each = room.responses(sample_rate)
    times = 1000 * (np.arange(each.shape[2]) - LEAD_SAMPLES) / sample_rate
    arrivals = 1000 * room.distances(room.sources) / SPEED_OF_SOUND
    reach = np.abs(arrivals - arrivals[0]).max() + DIRECT_MARGIN_MS
    longest = arrivals.max() + np.clip(1000 * room.reverberation / 3, SHORTEST_MS, LONGEST_MS)
    whole, traces = (times >= 0) & (times <= longest), []
    for i, response in enumerate(each):
        rows = 0.8 * response / np.abs(response).max() - i
        direct = np.abs(times - arrivals[0, i]) <= reach
        for j, row in reversed(list(enumerate(rows))):
            line = {"color": NEUTRAL if j == 0 else COLOURS[i], "width": 2, "shape": "spline"}
            name = f"{for_plot(names[i])} at microphone {j + 1}"
            traces.append({"x": times[direct] - arrivals[0, i], "y": row[direct], "name": name, "line": line})
        echoes = {
            "x": times[whole],
            "y": rows[0, whole],
            "xaxis": "x2",
            "line": {"color": COLOURS[i], "width": 1},
        }
        traces.append(echoes | {"name": f"{for_plot(names[i])}, whole"})
    numbered = {
        "tickvals": [-i for i in range(len(each))],
        "ticktext": [f"{i + 1} " for i in range(len(each))],
    }
    return figure(
        "Each source's impulse response",
        [trace | {"mode": "lines", "hoverinfo": "name+x"} for trace in traces],
        xaxis=axis("ms after microphone 1 (grey)", domain=[0, 0.42], zeroline=False),
        xaxis2=axis("ms, with the echoes", domain=[0.48, 1], anchor="y", zeroline=False),
        yaxis=numbered | {"range": [0.4 - len(each), 0.9], "zeroline": False, "showgrid": False},
        showlegend=False,
        uirevision=str(room),
    )


def _at(places: np.ndarray, name: str) -> dict[str, Any]:
    return {"x": places[:, 0], "y": places[:, 1], "name": name, "hoverinfo": "name"}

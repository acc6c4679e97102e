"""A score as it rises from step to step."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ubss_core import metrics
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.steps import Step


def scores(steps: Sequence[Step], chosen: int, names: Sequence[str], measure: str, unit: str) -> Figure:
    """For steps with ground truth. `unit` is what a step is called, and `chosen` gets a dot."""
    traces: list[Figure] = []
    for i, name in enumerate(names):
        each = [step.each[i] for step in steps if step.each is not None]
        traces.append(
            {"y": each, "name": for_plot(name), "mode": "lines", "line": {"color": COLOURS[i], "width": 2}}
        )
    marker = {"size": [15 if number == chosen else 0 for number in range(len(steps))], "opacity": 1}
    overall = {"y": [step.overall for step in steps], "text": [step.label for step in steps], "name": "All"}
    traces.append(
        overall | {"mode": "lines+markers", "marker": marker, "line": {"color": NEUTRAL, "width": 4}}
    )
    return figure(
        f"{measure} after each {unit.lower()}",
        traces,
        xaxis=axis(unit, zeroline=False),
        yaxis={"ticksuffix": " dB", "hoverformat": ".1f"},
        showlegend=False,
    )


def changes(steps: Sequence[Step], chosen: int) -> Figure:
    """With no truth to score against: how much each stage changed the sound."""
    sounds = [step.sounds.astype(np.float32) * step.peak for step in steps]
    sizes = [-metrics.decibels(np.sum(new**2), np.sum((new - old) ** 2)) for old, new in pairwise(sounds)]
    numbers = list(range(1, len(steps)))
    marker = {"size": [15 if number == chosen else 0 for number in numbers], "opacity": 1}
    curve = {"x": numbers, "y": np.array(sizes), "mode": "lines+markers", "marker": marker, "name": "Change"}
    return figure(
        "What each stage changes, against the sound",
        [curve | {"line": {"color": NEUTRAL, "width": 4}}],
        xaxis=axis("Stage", zeroline=False),
        yaxis={"ticksuffix": " dB", "hoverformat": ".1f"},
    )

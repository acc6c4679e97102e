"""The figures of Mix and Detect."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.errors import InputError
from ubss_core.plots import delays, detect, mix, rooms
from ubss_core.plots.gallery.common import Subject, as_plotly, need_truth, opened, spatial_model
from ubss_core.plots.views import detection
from ubss_core.plots.views.delays import PairView, pair_view
from ubss_core.scenes import runs
from ubss_core.scenes.rooms import Room
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned, as_matrix


def directions(matrix: ArrayLike, names: Sequence[str] | None = None) -> Figure:
    """A matrix's columns (m, M) as lines through the origin."""
    columns = as_matrix(matrix)
    return as_plotly(mix.directions(columns, _names(names, columns.shape[1])))


def floor_plan(room: Room, found: Delayed | None = None, names: Sequence[str] | None = None) -> Figure:
    """A room from above. `found`, such as an estimate's `mixing`, adds where its delays point."""
    count = len(room.sources)
    if found is not None and found.shape != (len(room.microphones), count):
        raise InputError("The delays must be for this room's microphones and number of sources.", "found")
    return as_plotly(rooms.floor_plan(room, _names(names, count), found and room.in_order(found)))


def responses(room: Room, sample_rate: int = PAPER_RATE, names: Sequence[str] | None = None) -> Figure:
    """Each source's impulse responses."""
    return as_plotly(rooms.responses(room, sample_rate, _names(names, len(room.sources))))


def cloud(scene: Subject = None, *, picked: bool = True, **changes: Any) -> Figure:
    """The points that pass the single-source test (2009, Fig. 8), or with `picked=False` all loud ones."""
    settings, built = opened(scene, changes)
    found, axes = detection.detect(built, settings), range(min(len(built.mixtures), 3))
    if not picked:
        return as_plotly(detect.cloud(found, np.inf, axes, None, None))
    truth = built.room.direct_sound().gains if built.room else built.mixing
    estimate = None
    if settings.model == Panned.kind:
        estimate = runs.working_matrix(built, runs.estimate_matrix(settings, built))
    return as_plotly(detect.cloud(found, settings.epsilon, axes, truth, estimate))


def picked_points(scene: Subject = None, **changes: Any) -> Figure:
    """Where those points lie in time and frequency (2009, Fig. 3)."""
    settings, built = opened(scene, changes)
    return as_plotly(detect.plane(detection.detect(built, settings), settings.epsilon))


def purity(scene: Subject = None, **changes: Any) -> Figure:
    """Against ε, the share of picked points that truly hold one source; without truth, their number."""
    settings, built = opened(scene, changes)
    return as_plotly(detect.yields(detection.detect(built, settings), settings.epsilon))


def matrix_errors(scene: Subject = None, **changes: Any) -> Figure:
    """The matrix's error against ε."""
    settings, built = opened(scene, changes, Panned.kind)
    need_truth(built)
    if built.mixing is None:
        raise InputError("A room has no true matrix. Give a pan-pot mix.", "scene")
    curve = detection.error_curve(settings, built.mixing, lambda tried: runs.estimate_matrix(tried, built))
    return as_plotly(detect.errors(curve, settings.epsilon, None, detection.tester(settings)))


def phases(scene: Subject, *, channel: int = 2, onsets_only: bool = False, **changes: Any) -> Figure:
    """The phase between channel 1 and `channel` against frequency."""
    view, found, truth, names = _pair(scene, channel, changes)
    return as_plotly(delays.phases(view, truth or found, names, onsets_only=onsets_only))


def duet_histogram(scene: Subject, *, channel: int = 2, **changes: Any) -> Figure:
    """DUET's histogram of level and delay."""
    view, _, truth, names = _pair(scene, channel, changes)
    return as_plotly(delays.histogram(view, truth, names))


def onset_votes(scene: Subject, *, channel: int = 2, **changes: Any) -> Figure:
    """The onsets' votes for each delay."""
    return as_plotly(delays.votes(*_pair(scene, channel, changes)))


def _pair(
    scene: Subject, channel: int, changes: dict[str, Any]
) -> tuple[PairView, Delayed, Delayed | None, Sequence[str]]:
    settings, built = opened(scene, changes, Delayed.kind)
    if channel not in range(2, len(built.mixtures) + 1):
        raise InputError(f"Channel 1 is compared with one of 2 to {len(built.mixtures)}.", "channel")
    found = spatial_model(settings.changed(true_matrix=False), built)
    names = runs.source_names(built, found.shape[1])
    truth = built.room.direct_sound() if built.room else None
    return pair_view(built, channel - 1, len(names)), found, truth, names


def _names(names: Sequence[str] | None, count: int) -> Sequence[str]:
    if names is not None and len(names) != count:
        raise InputError(f"Give {count} names, one for each source.", "names")
    return names or [f"Source {i + 1}" for i in range(count)]

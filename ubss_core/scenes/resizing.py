"""A scene with more or fewer sources or channels. Each function returns changes for `Settings.changed`."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.scenes.layouts import with_microphone_count, with_place_count
from ubss_core.scenes.settings import Changes, Settings
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.signals.directions import closest_pair, filled_from, unit_columns

CANDIDATES = 500  # random directions, of which a new column takes the emptiest
DECIMALS = 4  # as many as the matrix editor shows
TOO_CLOSE_DEGREES = 2


def with_sources(settings: Settings, sources: tuple[str, ...]) -> Changes:
    """These sources, with the matrix's columns or the room's places kept as far as they go."""
    if settings.room:
        return {"sources": sources, "room": with_place_count(settings.room, len(sources))}
    return {"sources": sources, "matrix": _with_columns(np.array(settings.matrix), len(sources))}


def without_room(settings: Settings) -> Changes:
    """Back to the matrix, which was left as it was while the room's sources came and went."""
    return {"room": None, "matrix": _with_columns(np.array(settings.matrix), len(settings.sources))}


def with_source_count(settings: Settings, count: int) -> Changes:
    """The first `count` sources, or more of the last one's kind."""
    last = settings.sources[-1]
    kind = last.partition("/")[0]
    if kind == "synthetic":  # each position draws its own signal
        spare = [last] * count
    else:
        clips = dict.fromkeys([*SETS.get(kind, SETS["speech"]), *CLIPS])
        spare = [key for key in clips if key not in settings.sources]
    return with_sources(settings, (*settings.sources, *spare)[:count])


def with_channel_count(settings: Settings, count: int) -> Changes:
    if settings.room:
        return {"room": with_microphone_count(settings.room, count)}
    matrix = np.array(settings.matrix)
    n_channels, n_sources = matrix.shape
    if count >= n_channels:
        extra_rows = np.random.default_rng(0).uniform(-0.7, 0.7, (count - n_channels, n_sources)).round(2)
        return {"matrix": np.vstack([matrix, extra_rows])}
    matrix = matrix[:count]
    if closest_pair(matrix)[2] < TOO_CLOSE_DEGREES or not matrix.any(axis=0).all():
        matrix = _with_columns(np.eye(count, 1), n_sources)  # the rows that were cut off told columns apart
    return {"matrix": matrix}


def _with_columns(matrix: Array, count: int) -> Array:
    """Columns cut off or added. A new one is as long as the others, and points where none of them does."""
    directions = unit_columns(np.random.default_rng(0).standard_normal((len(matrix), CANDIDATES)))
    length = np.linalg.norm(matrix, axis=0).mean()
    decimals = DECIMALS - min(round(np.log10(length)), 0)  # a faint column keeps as many digits
    return filled_from((length * directions).round(decimals), matrix[:, :count], count)

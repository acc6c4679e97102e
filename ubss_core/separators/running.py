"""Runs a separator on a recording of any length and level: fit once, then apply it block by block."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress, part_of
from ubss_core.separators.base import Problem, Separator
from ubss_core.signals import blocks
from ubss_core.signals.recording import Recording
from ubss_core.signals.stft import Transform
from ubss_core.spatial.images import DenseImages, PannedImages
from ubss_core.spatial.models import RoomModel

MAX_FLOAT64_VALUES = 1 << 26  # half a gigabyte
FLOAT32_LEVELS = (1e-20, 1e20)  # well inside its range
CONTEXT_SECONDS = 0.5  # what a separator with its own windows is shown beyond each block
FITTING_SHARE = 0.2  # of the progress bar

ROOM_CONTEXT_SECONDS = 1  # longer than a room's response
ROOM_BLOCK_SECONDS, SHORTEST_BLOCK_SECONDS = 24, 6  # each block must show enough of every source's echoes
ROOM_BLOCK_VALUES = 1 << 23  # of a block's images; its temporaries are about ten times their size
ROOM_PIECES = 4  # few and long, because each join cuts echoes off
ROOM_FITTING_SHARE = 0.05


@dataclass(frozen=True)
class Task:
    """A separator, with everything that it is run with besides the recording."""

    prepare: Callable[[Problem], Separator]
    transform: Transform
    own_stft: bool
    seed: int
    references: Array | None  # the true sources or images, for an oracle only


def run_panned(
    task: Task, recording: Recording, matrix: Array, progress: Progress
) -> tuple[PannedImages, Any]:
    """The images under the matrix (m, M), and whatever the separator learned."""
    mixtures, rate = recording.mixtures, recording.sample_rate
    # The separator is given unit scale and full row rank. With spare channels, this is least squares.
    axes = recording.channels.useful_axes(matrix)
    mixture_level = recording.channels.level * np.sqrt(len(matrix) / len(axes))
    column_gain = float(np.sqrt(np.sum(matrix**2) / matrix.shape[1]))
    level = float(mixture_level / column_gain)
    reduce = axes / mixture_level
    excerpt = reduce @ blocks.fitting_excerpt(mixtures)
    fitting = part_of(progress, 0, FITTING_SHARE)
    fitted = task.prepare(
        Problem(excerpt, axes @ matrix / column_gain, task.transform, rate, level, task.seed, fitting)
    )

    def process(span: slice, block_progress: Progress) -> Array:
        shown = {} if task.references is None else {"references": task.references[:, span] / level}
        return np.multiply(
            fitted.apply(reduce @ mixtures[:, span], block_progress, **shown), level, dtype=float
        )

    sources = empty_result((matrix.shape[1], mixtures.shape[1]), mixtures, level)
    margin = int(CONTEXT_SECONDS * rate) if task.own_stft and rate else 2 * task.transform.size
    blocks.stitch(process, sources, margin, task.transform.hop, part_of(progress, FITTING_SHARE, 1))
    return PannedImages(matrix, sources), fitted.model


def run_in_room(
    task: Task, recording: Recording, room: RoomModel | None, n_sources: int, progress: Progress
) -> tuple[DenseImages, Any]:
    """As `run_panned`, for microphones. `room` is None for a separator that needs no spatial model."""
    mixtures, rate, channels = recording.mixtures, recording.sample_rate or PAPER_RATE, recording.channels
    kept, level = channels.kept, channels.level
    excerpt = np.divide(blocks.fitting_excerpt(mixtures, ROOM_PIECES)[kept], level, dtype=float)
    fitting = part_of(progress, 0, ROOM_FITTING_SHARE)
    shape_only = np.ones((len(kept), n_sources))
    fitted = task.prepare(
        Problem(
            excerpt,
            shape_only,
            task.transform,
            rate,
            level,
            task.seed,
            fitting,
            room and room.on_channels(kept),
        )
    )

    def process(span: slice, block_progress: Progress) -> Array:
        shown = (
            {}
            if task.references is None
            else {"references": task.references[:, kept, span] / np.float64(level)}
        )
        images = fitted.apply(np.divide(mixtures[kept, span], level, dtype=float), block_progress, **shown)
        return (level * channels.lift) @ images

    images = empty_result((n_sources, *mixtures.shape), mixtures, level)
    size = min(
        ROOM_BLOCK_SECONDS * rate,
        max(ROOM_BLOCK_VALUES // images[..., 0].size, SHORTEST_BLOCK_SECONDS * rate),
    )
    separating = part_of(progress, ROOM_FITTING_SHARE, 1)
    blocks.stitch(process, images, ROOM_CONTEXT_SECONDS * rate, task.transform.hop, separating, size)
    return DenseImages(images), fitted.model


def empty_result(shape: tuple[int, ...], mixtures: Array, level: float) -> Array:
    """Of the mixtures' type, or float32 if it is very large."""
    compact = prod(shape) > MAX_FLOAT64_VALUES and FLOAT32_LEVELS[0] < level < FLOAT32_LEVELS[1]
    dtype = np.dtype(np.float32 if compact else mixtures.dtype)
    limits.check_memory(prod(shape) * dtype.itemsize, "The outputs")
    return np.empty(shape, dtype)

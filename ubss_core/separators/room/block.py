"""What the full-rank separators do around each block of a recording."""

from collections.abc import Callable

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.filter import SILENCE
from ubss_core.spatial.models import RoomModel

Estimate = Callable[[Array, int, RoomModel, Progress], Array]  # mixtures (m, k) and their rate -> images


def block_separator(problem: Problem, estimate: Estimate) -> Separator:
    """`estimate` gets float32 with no offset and at one level. Its images are made to add up.

    Each block learns the room afresh, from the one model of the whole recording. That keeps every source in
    its own output, through pauses and late entries.
    """
    room, rate = problem.room, problem.sample_rate or PAPER_RATE
    assert room is not None

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        if room.shape[1] == 1:
            return mixtures[None]
        centred = mixtures - mixtures.mean(axis=1, keepdims=True)
        # With the rate in the level, a sound has the same coefficients however it is sampled.
        level = max(np.sqrt(np.mean(centred**2) * rate / PAPER_RATE), SILENCE)
        images = level * estimate((centred / level).astype(np.float32), rate, room, progress).astype(float)
        images += (centred - images.sum(axis=0)) / len(images)  # what float32 rounded away
        return images

    return Separator(apply)

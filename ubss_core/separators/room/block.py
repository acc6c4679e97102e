"""What the full-rank separators do around each block of a recording."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.denoising import denoised
from ubss_core.separators.wiener.filter import SILENCE
from ubss_core.separators.wiener.noise import find_noise
from ubss_core.signals.blocks import spans
from ubss_core.spatial.models import RoomModel

PAUSE = 1e-4  # of the block's mean power
PIECE_SECONDS, MARGIN_PIECES = 0.1, 2  # a pause is left out but for this much at either end

Estimate = Callable[[Array, int, RoomModel, Progress], Array]  # mixtures (m, k) and their rate -> images


def block_separator(problem: Problem, estimate: Estimate) -> Separator:
    """`estimate` gets float32 with no offset and at one level. Its images add up, but for steady noise.

    Each block learns the room afresh, from the one model of the whole recording. That keeps every source in
    its own output, through pauses and late entries.
    """
    room, rate = problem.room, problem.sample_rate or PAPER_RATE
    assert room is not None
    # In a room a source may reach the channels in any proportions, which the identity stands for.
    noise = find_noise(problem.mixtures, np.eye(len(problem.mixtures)), rate)

    def shared_out(mixtures: Array, progress: Progress) -> Array:
        if room.shape[1] == 1:
            return mixtures[None]
        centred = mixtures - mixtures.mean(axis=1, keepdims=True)
        images = np.zeros((room.shape[1], *mixtures.shape))
        sounding = _sounding(mixtures, rate)
        if sounding.any():
            part = centred[:, sounding]
            # With the rate in the level, a sound has the same coefficients however it is sampled.
            level = max(np.sqrt(np.mean(part**2) * rate / PAPER_RATE), SILENCE)
            images[..., sounding] = estimate((part / level).astype(np.float32), rate, room, progress)
            images *= level
        images += (centred - images.sum(axis=0)) / len(images)  # the pauses, and what float32 rounded away
        return images

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        images = shared_out(mixtures, progress)
        return denoised(images, noise, rate) if noise else images

    return Separator(apply, noise)


def _sounding(mixtures: Array, rate: int) -> Array:
    """Which samples of (m, k) are not in a long pause, (k,). A pause says nothing about the room."""
    pieces = spans(mixtures.shape[1], round(PIECE_SECONDS * rate))
    powers = np.array([mixtures[:, piece].var(axis=1).sum() for piece in pieces])
    near_sound = maximum_filter1d(powers, 2 * MARGIN_PIECES + 1) > PAUSE * powers.mean()
    return np.repeat(near_sound, [piece.stop - piece.start for piece in pieces])

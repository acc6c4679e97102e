"""The oracles for a room, from the true images. They are for reference, not blind methods."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.room_filter import RoomFilter
from ubss_core.separators.wiener.filter import power
from ubss_core.signals.stft import Stft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.full_rank import WINDOW_MS

OVERLAP = 0.75
LOADING = 1e-6  # only so that no covariance is singular


def wiener(problem: Problem) -> Separator:
    """The full-rank Wiener filter, with each source's true power and covariance."""
    stft = Stft.of(problem.sample_rate or PAPER_RATE, WINDOW_MS, OVERLAP)

    def apply(mixtures: Array, progress: Progress, references: Array) -> Array:
        truth = forward(stft, references)
        covariances = hermitian.normalised(truth @ hermitian.adjoint(truth), LOADING)
        images = RoomFilter.of(covariances, power(truth).sum(axis=2)).images(forward(stft, mixtures))
        return inverse(stft, images, mixtures.shape[1])

    return Separator(apply)


def mask(problem: Problem) -> Separator:
    """Each point goes, in all channels, to the source that is truly loudest there."""
    stft = Stft.of(problem.sample_rate or PAPER_RATE, WINDOW_MS, OVERLAP)

    def apply(mixtures: Array, progress: Progress, references: Array) -> Array:
        loudest = power(forward(stft, references)).sum(axis=2).argmax(axis=1)
        owned = loudest[:, None] == np.arange(len(references))[:, None]
        return inverse(stft, owned[:, :, None] * forward(stft, mixtures)[:, None], mixtures.shape[1])

    return Separator(apply)

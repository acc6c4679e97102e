"""`auxiva` (Ono 2011) and `ilrma` (Kitamura et al. 2016), by pyroomacoustics.

With a microphone for each source, one demixing matrix in each bin is enough, and no sparsity is needed.
"""

from collections.abc import Callable
from threading import Lock

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import forward, inverse
from ubss_core.signals.stft import Stft
from ubss_core.spatial.covariances import adjoint

WINDOW_MS, OVERLAP = 192, 0.75  # one matrix must stand for the room's whole response
ITERATIONS = 50
DITHER = 1e-5  # of the RMS; an empty band or a silent frame would make their matrices singular
FRAMES_A_CHANNEL = 4  # the fewest from which a bin's covariance can be told

_global_seed = Lock()  # ILRMA draws its start from NumPy's global generator


def auxiva(problem: Problem) -> Separator:
    from pyroomacoustics import bss

    # A Gaussian with a variance for each frame did 1 dB better on voices than the default, Laplace.
    return _separator(problem, lambda x: bss.auxiva(x, n_iter=ITERATIONS, proj_back=False, model="gauss"))


def ilrma(problem: Problem) -> Separator:
    from pyroomacoustics import bss

    def demixed(points: Array) -> Array:
        with _global_seed:
            state = np.random.get_state()  # noqa: NPY002
            np.random.seed(problem.seed % 2**32)  # noqa: NPY002
            try:
                return bss.ilrma(points, n_iter=ITERATIONS, proj_back=False)
            finally:
                np.random.set_state(state)  # noqa: NPY002

    return _separator(problem, demixed)


def _separator(problem: Problem, demixed: Callable[[Array], Array]) -> Separator:
    """`demixed` maps points (frames, bins, M) to sources of that shape."""
    n_channels, n_sources = problem.mixing.shape
    if n_sources > n_channels:
        raise InputError(
            f"This method needs a channel for each source, and {n_channels} channels differ here. "
            f"For {n_sources} sources, use room-net.",
            "n_sources",
        )
    stft = Stft.of(problem.sample_rate or PAPER_RATE, WINDOW_MS, OVERLAP)
    if problem.mixtures.shape[1] < FRAMES_A_CHANNEL * n_channels * stft.hop:
        raise InputError(
            "The recording is too short to learn a room from. Use a few seconds or more.", "seconds"
        )
    dither = DITHER * np.random.default_rng(problem.seed).standard_normal(problem.mixtures.shape)
    heard = forward(stft, problem.mixtures - problem.mixtures.mean(axis=1, keepdims=True) + dither)
    points = heard
    if n_sources < n_channels:  # keep each bin's strongest axes
        points = adjoint(np.linalg.eigh(heard @ adjoint(heard))[1][..., -n_sources:]) @ heard
    try:
        with np.errstate(divide="raise", invalid="raise"):
            sources = demixed(points.transpose(2, 0, 1)).transpose(1, 2, 0)
    except (np.linalg.LinAlgError, FloatingPointError) as error:
        raise InputError(
            "The recording is too short or too even for this method: in some band, one source explains "
            "it all. Use a longer one, or room-net.",
            "method",
        ) from error
    # Least squares recovers the filters, for other blocks, and each source's way back to each microphone.
    demixing, mixing = sources @ np.linalg.pinv(heard), heard @ np.linalg.pinv(sources)

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        found = demixing @ forward(stft, mixtures - mixtures.mean(axis=1, keepdims=True))
        return inverse(stft, mixing.mT[..., None] * found[:, :, None], mixtures.shape[1])

    return Separator(apply)

"""`cacgmm`: spatial clustering, then a full-rank Wiener filter. It needs no training."""

from functools import partial

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.block import block_separator
from ubss_core.separators.room.clustering import Fitter, clustered_signals, tied_fit
from ubss_core.separators.room.permutation import fit_named
from ubss_core.separators.room.room_filter import RoomFilter, purity_weights
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.stage import QUIET
from ubss_core.signals.stft import SineStft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.models import RoomModel

WINDOW_MS = 192  # with no model of the sources, holding more of the room's response pays
ROUNDS = 20  # more gain nothing
LOADING = 1e-4  # keeps the covariances from being singular


def prepare(problem: Problem, *, bins: str = "tied") -> Separator:
    """`bins="alone"` fits each bin by itself, which shows the permutation problem. "repaired" mends it."""
    return block_separator(problem, partial(estimate, fitter=fit_named(bins)))


def estimate(
    mixtures: Array, rate: int, room: RoomModel, progress: Progress, fitter: Fitter = tied_fit
) -> Array:
    """Mixtures (m, k) -> images (M, m, k)."""
    stft = SineStft.of(rate, WINDOW_MS)
    first = clustered_signals(mixtures, stft, stft.frequencies(rate), room, ROUNDS, progress, fitter)
    # The way through the time domain has averaged neighbouring points, so filtering again gains a little.
    heard, images = forward(stft, mixtures), forward(stft, first)
    powers = power(images).sum(axis=2)
    _, weights = purity_weights(powers, power(heard).sum(axis=1, keepdims=True) + QUIET)
    covariances = hermitian.normalised(hermitian.weighted_covariance(images, weights), LOADING)
    return inverse(stft, RoomFilter.of(covariances, powers).images(heard), mixtures.shape[1])

"""`cacgmm`: spatial clustering, then a full-rank Wiener filter. It needs no training."""

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.block import block_separator
from ubss_core.separators.room.clustering import clustered_images
from ubss_core.signals.stft import SineStft
from ubss_core.spatial.full_rank import WINDOW_MS
from ubss_core.spatial.models import RoomModel

ROUNDS = 20


def prepare(problem: Problem) -> Separator:
    return block_separator(problem, estimate)


def estimate(mixtures: Array, rate: int, room: RoomModel, progress: Progress, rounds: int = ROUNDS) -> Array:
    """Mixtures (m, k) -> images (M, m, k)."""
    stft = SineStft.of(rate, WINDOW_MS)
    images = clustered_images(
        forward(stft, mixtures), room.matrices(stft.frequencies(rate)), rounds, progress
    )
    return inverse(stft, images, mixtures.shape[1])

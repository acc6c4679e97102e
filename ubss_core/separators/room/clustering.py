"""Spatial clustering: a mixture of complex angular central Gaussians (Ito, Araki & Nakatani 2016).

In one bin, the direction z = x/|x| of a point that source i dominates has the density

    p(z | i) ∝ 1 / (det Bᵢ · (zᴴ Bᵢ⁻¹ z)^m).

EM fits each bin's B. Two things tie the bins together, so that a source has the same number in all of them:
each starts from the sources' delays, and a frame's class weights come from the neighbouring bins.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.room_filter import RoomFilter
from ubss_core.separators.wiener.filter import SILENCE, power
from ubss_core.signals.stft import Stft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.models import RoomModel

WHITENING_FLOOR = 1e-4  # no direction is raised by more than 40 dB
LOADING = 1e-3  # no class is narrower than this
FAINT = 1e-6  # of its bin's mean power: a fainter point is silence, whose direction means nothing
START_WIDTH = 0.2  # how far echoes are expected to scatter the points around the direct sound
WIDEST_HZ, NARROWEST_HZ = 2000, 400  # the neighbourhood that sets class weights, in the first and last round
LEAST_WEIGHT = 0.01  # lets a source win a point in a frame where its neighbours are silent


def clustered_images(
    mixtures: Array, room: RoomModel, hertz: Array, rounds: int, progress: Progress = no_progress
) -> Array:
    """Mixtures (bins, m, frames), whose bins lie at `hertz`, -> images (bins, M, m, frames)."""
    m = mixtures.shape[1]
    # Close microphones hear nearly the same thing. Whitening magnifies what differs.
    amplitudes = np.sqrt(power(mixtures).sum(axis=1) + SILENCE)
    spread = hermitian.weighted_covariance(mixtures, 1 / amplitudes)
    whiten, colour = hermitian.whitening(hermitian.normalised(spread, WHITENING_FLOOR))
    points = whiten @ mixtures
    powers = power(points).sum(axis=1, keepdims=True) + SILENCE
    directions = hermitian.packed_outer(points) / powers
    audible = powers / (powers + FAINT * powers.mean(axis=2, keepdims=True))

    columns = (whiten @ room.matrices(hertz).astype(whiten.dtype)).mT[..., None]
    shapes = hermitian.normalised(columns @ hermitian.adjoint(columns), START_WIDTH)
    posteriors, distances = class_posteriors(directions, shapes)
    for done, width_hz in enumerate(np.geomspace(WIDEST_HZ, NARROWEST_HZ, rounds), 1):
        sums = hermitian.unpacked((posteriors * audible / distances) @ directions.mT)  # the M-step
        shapes = hermitian.normalised(sums, LOADING)
        weights = neighbours_mean(posteriors, round(width_hz / (hertz[1] - hertz[0]))) + LEAST_WEIGHT
        posteriors, distances = class_posteriors(directions, shapes, weights)
        progress(done / rounds)

    variances = posteriors * distances * powers / m  # each source's most likely variance, times its chance
    return colour[:, None] @ RoomFilter.of(shapes, variances).images(points)


def clustered_signals(
    mixtures: Array, stft: Stft, hertz: Array, room: RoomModel, rounds: int, progress: Progress = no_progress
) -> Array:
    """The same for signals: (m, k) -> (M, m, k)."""
    return inverse(
        stft, clustered_images(forward(stft, mixtures), room, hertz, rounds, progress), mixtures.shape[1]
    )


def class_posteriors(directions: Array, shapes: Array, weights: Array | float = 1.0) -> tuple[Array, Array]:
    """The E-step: each source's chance of each point, and zᴴ B⁻¹ z, both (bins, M, frames).

    directions: the packed z zᴴ, (bins, m², frames). shapes: B at a trace of about 1, (bins, M, m, m).
    """
    inverses, log_determinants = hermitian.inverse_and_log_determinant(shapes)
    distances = np.maximum(hermitian.packed(inverses) @ directions, 0.5)  # only a silent point is nearer
    chances = np.log(distances)
    chances *= -shapes.shape[-1]
    chances -= log_determinants[..., None]
    chances -= chances.max(axis=1, keepdims=True)
    np.exp(chances, out=chances)
    chances *= weights
    chances /= chances.sum(axis=1, keepdims=True)
    return chances, distances


def neighbours_mean(values: Array, width: int) -> Array:
    """The mean of (bins, ...) over about `width` bins around each."""
    return uniform_filter1d(values, width // 2 * 2 + 1, axis=0)

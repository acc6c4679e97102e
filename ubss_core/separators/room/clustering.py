"""Spatial clustering: a mixture of complex angular central Gaussians (Ito, Araki & Nakatani 2016).

In one bin, the direction z = x/|x| of a point that source i dominates has the density

    p(z | i) ∝ 1 / (det Bᵢ · (zᴴ Bᵢ⁻¹ z)^m).

EM fits each bin's B. Two things tie the bins together, so that a source has the same number in all of them:
each starts from the sources' delays, and a frame's class weights come from the neighbouring bins.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Points:
    """A mixture's TF points, whitened. That magnifies the little in which close microphones differ."""

    whitened: Array  # (bins, m, frames)
    whiten: Array  # (bins, m, m)
    colour: Array  # its inverse
    powers: Array  # (bins, 1, frames)
    directions: Array  # the packed z zᴴ, (bins, m², frames)
    audible: Array  # (bins, 1, frames), near 0 for silence and else near 1

    @classmethod
    def of(cls, mixtures: Array) -> "Points":
        amplitudes = np.sqrt(power(mixtures).sum(axis=1) + SILENCE)
        spread = hermitian.weighted_covariance(mixtures, 1 / amplitudes)
        whiten, colour = hermitian.whitening(hermitian.normalised(spread, WHITENING_FLOOR))
        points = whiten @ mixtures
        powers = power(points).sum(axis=1, keepdims=True) + SILENCE
        audible = powers / (powers + FAINT * powers.mean(axis=2, keepdims=True))
        return cls(points, whiten, colour, powers, hermitian.packed_outer(points) / powers, audible)


@dataclass(frozen=True)
class Clusters:
    """The fit after an E-step."""

    shapes: Array  # B, (bins, M, m, m)
    posteriors: Array  # the masks, (bins, M, frames)
    distances: Array  # zᴴ B⁻¹ z, (bins, M, frames)

    @classmethod
    def along(cls, points: Points, columns: Array) -> "Clusters":
        """A start around one direction for each source in each bin, (bins, m, M) in whitened channels."""
        each = columns.mT[..., None]
        shapes = hermitian.normalised(each @ hermitian.adjoint(each), START_WIDTH)
        return cls(shapes, *class_posteriors(points.directions, shapes))

    def refitted(self, points: Points, weights: Array) -> "Clusters":
        """One round of EM, with these class weights."""
        shares = self.posteriors * points.audible / self.distances
        shapes = hermitian.normalised(hermitian.unpacked(shares @ points.directions.mT), LOADING)  # M-step
        return Clusters(shapes, *class_posteriors(points.directions, shapes, weights))

    def images(self, points: Points) -> Array:
        """By the Wiener filter, (bins, M, m, frames)."""
        # Each source's most likely variance, times its chance
        variances = self.posteriors * self.distances * points.powers / self.shapes.shape[-1]
        return points.colour[:, None] @ RoomFilter.of(self.shapes, variances).images(points.whitened)


Fitter = Callable[[Points, RoomModel, Array, int], Iterator[Clusters]]


def tied_fit(points: Points, room: RoomModel, hertz: Array, rounds: int) -> Iterator[Clusters]:
    """The start, then the fit after each round. The bins lie at `hertz`."""
    clusters = Clusters.along(points, points.whiten @ room.matrices(hertz).astype(points.whiten.dtype))
    yield clusters
    for width_hz in np.geomspace(WIDEST_HZ, NARROWEST_HZ, rounds):
        weights = neighbours_mean(clusters.posteriors, round(width_hz / (hertz[1] - hertz[0])))
        clusters = clusters.refitted(points, weights + LEAST_WEIGHT)
        yield clusters


def clustered_images(
    mixtures: Array,
    room: RoomModel,
    hertz: Array,
    rounds: int,
    progress: Progress = no_progress,
    fitter: Fitter = tied_fit,
) -> Array:
    """Mixtures (bins, m, frames), whose bins lie at `hertz`, -> images (bins, M, m, frames)."""
    points = Points.of(mixtures)
    for done, clusters in enumerate(fitter(points, room, hertz, rounds)):  # noqa: B007
        progress(done / max(rounds, 1))
    return clusters.images(points)


def clustered_signals(
    mixtures: Array,
    stft: Stft,
    hertz: Array,
    room: RoomModel,
    rounds: int,
    progress: Progress = no_progress,
    fitter: Fitter = tied_fit,
) -> Array:
    """The same for signals: (m, k) -> (M, m, k)."""
    images = clustered_images(forward(stft, mixtures), room, hertz, rounds, progress, fitter)
    return inverse(stft, images, mixtures.shape[1])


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

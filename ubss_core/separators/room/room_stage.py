"""One stage of `room-net`: what the network reads, and how its answer becomes better images.

With y the images so far and x the mixtures, the answer sets three things for each source:

    R = Σ_frames (w x xᴴ + w' y yᴴ), at a trace of 1      the room, estimated again
    μ = g y + g' R y + g'' y_fresh                         the prior mean
    v                                                      the prior variance

and the new images are μ + Wiener(x − Σ μ). R y is the part of y that fits the source's place in the room.
Training uses this same code, so the shipped weights fit only while the features stay as they are.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.room.clustering import class_posteriors, neighbours_mean
from ubss_core.separators.room.room_filter import RoomFilter, purity_weights
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.local import smoothed
from ubss_core.separators.wiener.stage import (
    CORRECTION_LIMIT,
    FLOOR,
    QUIET,
    VARIANCE_SMOOTHING,
    empty_features,
    level_features,
    long_term_mean,
    phase_steps,
    ratio_feature,
)
from ubss_core.spatial import covariances as hermitian

N_FEATURES = 24
LOG_VARIANCE, IMAGE_GATE, FITTED_GATE, FRESH_GATE, LOG_MIXTURE_WEIGHT, LOG_IMAGE_WEIGHT = range(6)
N_OUTPUTS = 6
LOADING = 2e-4  # on each covariance's diagonal: the least that keeps float32's solves accurate
WIDE_BINS = 41  # a few harmonics of a voice


class Prior(NamedTuple):
    """What an answer means, in whitened channels."""

    mean: Array  # μ, (bins, M, m, frames)
    filter: RoomFilter
    fitted: Array  # R y, (bins, M, m, frames)
    sums: Array  # R before its scaling, (bins, M, m, m)
    mixture_weights: Array  # w, (bins, M, frames)
    image_weights: Array  # w', likewise


@dataclass(frozen=True)
class RoomStage:
    """Signals here are whitened: in each bin, the sources' covariances add up to the identity."""

    mixtures: Array  # x, (bins, m, frames)
    outer: Array  # the packed x xᴴ, (bins, m², frames)
    images: Array  # y, (bins, M, m, frames)
    fresh: Array  # a Wiener estimate from y's powers and covariances alone, (bins, M, m, frames)
    variances: Array  # y's smoothed power, (bins, M, frames), which the network corrects
    weights: Array  # of each point in its source's covariance, (bins, M, frames), which it also corrects
    colour: Array  # back to the microphones' channels, (bins, m, m)
    features: Array  # (M, N_FEATURES, bins, frames), padded to the multiples that the network halves

    @classmethod
    def of(cls, mixtures: Array, images: Array, direct: Array, hertz: Array, window_ms: float) -> "RoomStage":
        """For coefficients at half overlap whose first bin is an even one.

        direct: the matrix of the direct sound at each of `hertz`, (bins, m, M).
        """
        n_bins, n_sources, m, n_frames = images.shape
        heard = power(mixtures).sum(axis=1, keepdims=True) + QUIET
        own_heard = power(images).sum(axis=2)
        share, weights = purity_weights(own_heard, heard)
        room = hermitian.normalised(hermitian.weighted_covariance(images, weights), LOADING / 10)
        whiten, colour = hermitian.whitening(room.sum(axis=1))
        shapes = hermitian.normalised(whiten[:, None] @ room @ hermitian.adjoint(whiten)[:, None], LOADING)
        points, white_images = whiten @ mixtures, whiten[:, None] @ images

        outer = hermitian.packed_outer(points)
        total = outer[:, :m].sum(axis=1, keepdims=True) + QUIET
        directions = outer / total
        own = power(white_images).sum(axis=2)
        variances = smoothed(own.swapaxes(0, 1), VARIANCE_SMOOTHING).swapaxes(0, 1) + 10 * FLOOR * total
        wiener = RoomFilter.of(shapes, variances)
        fresh, claimed = wiener.images(points), wiener.shares().clip(0, m)
        along = hermitian.packed(shapes) @ directions

        padded, features = empty_features(n_sources, N_FEATURES, n_bins, n_frames)
        planes = features.transpose(1, 2, 0, 3)  # (N_FEATURES, bins, M, frames)
        # The first 16 mean what wiener-net's do, so that training can start from its weights.
        planes[0] = ratio_feature(own / total)
        planes[1] = ratio_feature(variances / total)
        planes[2] = ratio_feature(np.abs(1 - along))
        planes[3] = ratio_feature(np.abs(along))
        planes[4] = ratio_feature(power(fresh).sum(axis=2) / total)
        planes[5] = ratio_feature(power(fresh - white_images).sum(axis=2) / total)
        planes[6] = ratio_feature(0.01 * claimed / (np.maximum(1 - claimed, 0) + 0.01))
        planes[7] = ratio_feature(0.01 * long_term_mean(own, window_ms) / total)
        planes[8] = ratio_feature(power(white_images - shapes @ white_images).sum(axis=2) / total)
        planes[9], planes[10], planes[11] = level_features(heard, hertz[:, None, None], own / total)
        phases = images * (1 / np.sqrt(own_heard + QUIET**2))[:, :, None]
        upward, onward = (steps.sum(axis=1) for steps in phase_steps(np.moveaxis(phases, 0, 2)))
        features[:, 12, 1:], features[:, 13, 1:] = upward.real, upward.imag
        features[:, 14, :, 1:], features[:, 15, :, 1:] = onward.real, onward.imag
        # How well each point fits each source's covariance, and how narrow that covariance is.
        posteriors, distances = class_posteriors(directions, shapes)
        planes[16] = 3 * posteriors - 1
        planes[17] = 0.6 * np.log(distances) - 1
        planes[18] = 0.5 * np.log(np.abs(1 - power(shapes).sum(axis=(2, 3))) + LOADING)[..., None] + 1
        # How well the point, and the whole bin, agree with the source's direct sound.
        columns = (whiten @ direct.astype(whiten.dtype)).mT[..., None]
        beams = hermitian.packed(hermitian.normalised(columns @ hermitian.adjoint(columns), 0))
        planes[19] = 3 * (beams @ directions) - 1.5
        planes[20] = 3 * np.sum(beams * hermitian.packed(shapes), axis=-1, keepdims=True) - 1.5
        # Whether the source is active here when it is in the neighbouring bins. If not, this bin is swapped.
        wide = neighbours_mean(share, WIDE_BINS)
        planes[21] = 3 * share - 1
        planes[22] = 4 * wide - 1.3
        planes[23] = 3 * _correlation(share, wide)[..., None] - 1.5
        return cls(points, outer, white_images, fresh, variances, weights, colour, padded)

    def outputs(self, answer: Array) -> Array:
        """The network's answer (M, N_OUTPUTS, padded bins, padded frames) as (N_OUTPUTS, bins, M, frames)."""
        n_bins, _, n_frames = self.variances.shape
        return answer[..., :n_bins, :n_frames].transpose(1, 2, 0, 3)

    def prior(self, answer: Array) -> Prior:
        outputs = self.outputs(answer)

        def factor(index: int) -> Array:
            return np.exp(np.clip(outputs[index], -CORRECTION_LIMIT, CORRECTION_LIMIT))

        mixture_weights = self.weights * factor(LOG_MIXTURE_WEIGHT)
        image_weights = self.weights * factor(LOG_IMAGE_WEIGHT)
        sums = hermitian.unpacked(mixture_weights @ self.outer.mT)
        sums += hermitian.weighted_covariance(self.images, image_weights)
        shapes = hermitian.normalised(sums, LOADING)
        fitted = shapes @ self.images
        gates = outputs[:, :, :, None]
        mean = gates[IMAGE_GATE] * self.images + gates[FITTED_GATE] * fitted + gates[FRESH_GATE] * self.fresh
        wiener = RoomFilter.of(shapes, self.variances * factor(LOG_VARIANCE))
        return Prior(mean, wiener, fitted, sums, mixture_weights, image_weights)

    def refined(self, answer: Array) -> Array:
        """The posterior mean under that prior, in the microphones' channels: (bins, M, m, frames)."""
        prior = self.prior(answer)
        unexplained = self.mixtures - prior.mean.sum(axis=1)
        return self.colour[:, None] @ (prior.mean + prior.filter.images(unexplained))


def _correlation(first: Array, second: Array) -> Array:
    """Pearson's, along the last axis."""
    first, second = (values - values.mean(axis=-1, keepdims=True) for values in (first, second))
    return np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second) + QUIET)


def coupling(n_sources: int) -> Array:
    """In a room, which sources are confused changes from bin to bin, so each hears of all others alike."""
    return (1 - np.eye(n_sources, dtype=np.float32)) / max(n_sources - 1, 1)

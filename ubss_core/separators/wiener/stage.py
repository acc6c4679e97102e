"""One stage of `wiener-net`: what the network reads, and how its answer becomes better sources.

With s the sources so far, the answer gives each source and point a correction c and a gate g:

    v = smoothed |s|² × exp(c),    μ = g s,    new s = μ + diag(v) Aᵀ (A diag(v) Aᵀ + N)⁻¹ (x − A μ)

Every feature is scaled and shifted to lie within about ±2, where the network's first layer is most sensitive.
Training uses this same code, so the shipped weights fit only while the features stay as they are.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import WienerFilter, power, transformed
from ubss_core.separators.wiener.local import powers_along, smoothed

N_FEATURES = 16
N_SETTINGS = 4
QUIET = 1e-7  # the network sees nothing below this power, 70 dB under the mean
FLOOR = 1e-5  # nor anything below this share of a point's power, where float32's rounding begins to show
LONG_TERM_SECONDS = 1.5  # on either side: several syllables or notes
VARIANCE_SMOOTHING = 0.15  # a neighbour's weight: enough to fill a point that the last stage emptied
CORRECTION_LIMIT = 12.0  # on the change of a log variance: 52 dB, as wide as the filter's range
BIN_MULTIPLE, FRAME_MULTIPLE = 8, 4  # the network halves the bins three times and the frames twice


@dataclass(frozen=True)
class Step:
    """A stage's place in the schedule."""

    window_ms: float
    previous_ms: float
    depth: int  # how many stages came before

    @property
    def settings(self) -> Array:
        """What the network is told of it, (N_SETTINGS,)."""
        windows = np.log2(np.array([self.window_ms, self.previous_ms]) / 64)
        return np.array([*windows, self.depth == 0, 2 / (1 + self.depth)], np.float32)


@dataclass(frozen=True)
class Stage:
    mixtures: Array  # (m, bins, frames)
    sources: Array  # the estimate so far, (M, bins, frames)
    mixing: Array  # (m, M) with orthonormal rows
    variances: Array  # the estimate's smoothed power, (M, bins, frames), which the network corrects
    features: Array  # (M, N_FEATURES, bins, frames), padded to the multiples that the network halves
    noise: Array | None  # its covariances, (m, m, bins, 1)

    @classmethod
    def of(
        cls,
        mixtures: Array,
        sources: Array,
        mixing: Array,
        window_ms: float,
        first_bin: int = 0,
        noise: Array | None = None,
    ) -> "Stage":
        """For coefficients at half overlap, whose lowest bin is the even `first_bin`."""
        n_sources, n_bins, n_frames = sources.shape
        total = power(mixtures).sum(axis=0) + QUIET
        per_total = 1 / total
        own = power(sources)
        variances = smoothed(own, VARIANCE_SMOOTHING) + 10 * FLOOR * total
        wiener = WienerFilter.of(mixing, variances, noise)
        refiltered = wiener.mean(mixtures)
        shares = wiener.shares()
        along = powers_along(mixtures, mixing) * per_total

        padded, features = empty_features(n_sources, N_FEATURES, n_bins, n_frames)
        # Ratios that can far exceed 1 are first lowered by 20 dB.
        ratios = (
            own * per_total,  # |sᵢ|² / |x|²
            variances * per_total,  # vᵢ / |x|²
            np.abs(1 - along),  # the power off the source's direction
            along,  # |aᵢᵀx|² / |x|², for a unit column
            power(refiltered) * per_total,  # what the filter makes of those variances
            power(refiltered - sources) * per_total,  # and how far that is from the estimate
            (shares + FLOOR) / (1 - shares + 10 * FLOOR) * 0.01,  # resolved against unresolved variance
            long_term_mean(own, window_ms) * per_total * 0.01,
            # 1 − |xᵀx| / xᴴx is zero where all channels share one phase, as they do under a single source.
            np.abs(1 - np.abs(np.sum(mixtures**2, axis=0)) * per_total),
        )
        for index, ratio in enumerate(ratios):
            features[:, index] = ratio_feature(ratio)
        hertz = (first_bin + np.arange(n_bins)[:, None]) * 1000 / window_ms
        features[:, 9], features[:, 10], features[:, 11] = level_features(total, hertz, ratios[0])
        upward, onward = phase_steps(sources * (1 / (np.sqrt(own) + QUIET)))
        features[:, 12, 1:], features[:, 13, 1:] = upward.real, upward.imag
        features[:, 14, :, 1:], features[:, 15, :, 1:] = onward.real, onward.imag
        return cls(mixtures, sources, mixing, variances, padded, noise)

    def prior(self, answer: Array) -> tuple[Array, WienerFilter]:
        """The prior mean (M, bins, frames) and the filter for the network's answer (M, 2, bins, frames)."""
        answer = answer[..., : self.sources.shape[1], : self.sources.shape[2]]
        correction = np.exp(np.clip(answer[:, 0], -CORRECTION_LIMIT, CORRECTION_LIMIT))
        return answer[:, 1] * self.sources, WienerFilter.of(
            self.mixing, self.variances * correction, self.noise
        )

    def refined(self, answer: Array) -> Array:
        """The posterior mean under that prior, (M, bins, frames)."""
        mean, wiener = self.prior(answer)
        return mean + wiener.mean(self.mixtures - transformed(self.mixing, mean))


def coupling(mixing: Array) -> Array:
    """How far each source is confused with each other one, (M, M), for a matrix with orthonormal rows."""
    overlap = (mixing.T @ mixing) ** 2
    np.fill_diagonal(overlap, 0)
    return (overlap / (overlap.sum(axis=1, keepdims=True) + FLOOR)).astype(np.float32)


def empty_features(n_sources: int, n_features: int, n_bins: int, n_frames: int) -> tuple[Array, Array]:
    """Zeros of the size that the network takes, and the view of them that is to be filled."""
    plane = (ceil(n_bins / BIN_MULTIPLE) * BIN_MULTIPLE, ceil(n_frames / FRAME_MULTIPLE) * FRAME_MULTIPLE)
    padded = np.zeros((n_sources, n_features, *plane), np.float32)
    return padded, padded[..., :n_bins, :n_frames]


def ratio_feature(ratio: Array) -> Array:
    """A ratio of powers from `FLOOR` to 1 -> −2.6 to 1.2."""
    return np.log(ratio + FLOOR) * 0.35 + 1.2


def level_features(total: Array, hertz: Array, own_share: Array) -> tuple[Array, Array, Array]:
    """The point's log power, its log frequency in kHz, and the source's share of its amplitude."""
    lowest_khz = 0.03  # keeps the log of the first bin finite
    largest_share = 4  # estimates that cancel each other can exceed the mixture without bound
    return (
        np.log(total) * 0.25 + 0.5,
        np.log(hertz / 1000 + lowest_khz) * 0.7,
        np.minimum(np.sqrt(own_share), largest_share) * 1.5 - 1,
    )


def long_term_mean(values: Array, window_ms: float) -> Array:
    """The mean of (..., frames) over `LONG_TERM_SECONDS` on either side of each frame."""
    reach, frames = round(LONG_TERM_SECONDS * 1000 / (window_ms / 2)), np.arange(values.shape[-1])
    near = (np.abs(frames[:, None] - frames) <= reach).astype(np.float32)
    return values @ (near / near.sum(axis=0))


def phase_steps(phases: Array) -> tuple[Array, Array]:
    """Of unit phasors (..., bins, frames): the steps to the next bin and to the next frame.

    They place a sound within its frame and within its bin.
    """
    upward = phases[..., 1:, :] * phases[..., :-1, :].conj()
    onward = phases[..., 1:] * phases[..., :-1].conj()
    onward[..., 1::2, :] *= -1  # the step of a tone at the centre of an odd bin
    return upward, onward

"""One stage of `wiener-net`: what the network reads, and how its answer becomes better sources.

Training uses this same code, so the shipped weights fit only while the features stay as they are.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import WienerFilter, power, transformed
from ubss_core.separators.wiener.local import powers_along, smoothed

N_FEATURES = 16
N_SETTINGS = 4
QUIET = 1e-7  # the network sees nothing below this power
FLOOR = 1e-5  # nor anything below this share of a point's power
LONG_TERM_SECONDS = 1.5
CORRECTION_LIMIT = 12.0  # on the change of a log variance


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

    @classmethod
    def of(
        cls, mixtures: Array, sources: Array, mixing: Array, window_ms: float, first_bin: int = 0
    ) -> "Stage":
        """For coefficients at half overlap, whose lowest bin is the even `first_bin`."""
        n_sources, n_bins, n_frames = sources.shape
        total = power(mixtures).sum(axis=0) + QUIET
        per_total = 1 / total
        own = power(sources)
        variances = smoothed(own, 0.15) + 10 * FLOOR * total
        wiener = WienerFilter.of(mixing, variances)
        refiltered = wiener.mean(mixtures)
        shares = wiener.shares()
        along = powers_along(mixtures, mixing) * per_total
        reach = round(LONG_TERM_SECONDS * 2000 / window_ms)
        near = (np.abs(np.arange(n_frames)[:, None] - np.arange(n_frames)) <= reach).astype(np.float32)

        shape = (n_sources, N_FEATURES, n_bins + -n_bins % 8, n_frames + -n_frames % 4)
        padded = np.zeros(shape, np.float32)
        features = padded[..., :n_bins, :n_frames]
        ratios = (
            own * per_total,
            variances * per_total,
            np.abs(1 - along),  # the power off the source's direction
            along,
            power(refiltered) * per_total,
            power(refiltered - sources) * per_total,
            (shares + FLOOR) / (1 - shares + 10 * FLOOR) * 0.01,
            own @ (near / near.sum(axis=0)) * per_total * 0.01,
            # Zero where all channels share one phase, as they do under a single source.
            np.abs(1 - np.abs(np.sum(mixtures**2, axis=0)) * per_total),
        )
        for index, ratio in enumerate(ratios):
            features[:, index] = np.log(ratio + FLOOR) * 0.35 + 1.2
        features[:, 9] = np.log(total) * 0.25 + 0.5
        features[:, 10] = np.log((first_bin + np.arange(n_bins)[:, None]) / window_ms + 0.03) * 0.7  # log kHz
        size = np.sqrt(own)
        features[:, 11] = np.minimum(size * np.sqrt(per_total), 4) * 1.5 - 1
        # Phase steps along frequency and time place a sound within its frame and its bin.
        phases = sources * (1 / (size + QUIET))
        upward = phases[:, 1:] * phases[:, :-1].conj()
        onward = phases[..., 1:] * phases[..., :-1].conj()
        onward[:, 1::2] *= -1  # the step of a tone at the centre of an odd bin
        features[:, 12, 1:], features[:, 13, 1:] = upward.real, upward.imag
        features[:, 14, :, 1:], features[:, 15, :, 1:] = onward.real, onward.imag
        return cls(mixtures, sources, mixing, variances, padded)

    def prior(self, answer: Array) -> tuple[Array, WienerFilter]:
        """The prior mean (M, bins, frames) and the filter for the network's answer (M, 2, bins, frames)."""
        answer = answer[..., : self.sources.shape[1], : self.sources.shape[2]]
        correction = np.exp(np.clip(answer[:, 0], -CORRECTION_LIMIT, CORRECTION_LIMIT))
        return answer[:, 1] * self.sources, WienerFilter.of(self.mixing, self.variances * correction)

    def refined(self, answer: Array) -> Array:
        """The posterior mean under that prior, (M, bins, frames)."""
        mean, wiener = self.prior(answer)
        return mean + wiener.mean(self.mixtures - transformed(self.mixing, mean))


def coupling(mixing: Array) -> Array:
    """How far each source is confused with each other one, (M, M), for a matrix with orthonormal rows."""
    overlap = (mixing.T @ mixing) ** 2
    np.fill_diagonal(overlap, 0)
    return (overlap / (overlap.sum(axis=1, keepdims=True) + FLOOR)).astype(np.float32)

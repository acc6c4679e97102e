"""The set-up both Wiener separators work in, and the local estimate they start from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.filter import SILENCE, posterior_mean, power, transformed
from ubss_core.separators.wiener.noise import Noise, find_noise
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import SineStft, Stft
from ubss_core.subspace import sparsest

LOCAL_WINDOW_MS = 64
NOISE_MARGIN = 5  # an axis is magnified only while the sources on it are this far above the noise


@dataclass(frozen=True)
class Stretch:
    """A stretch of mixtures, free of its offset, its level and the choice of channels."""

    mixtures: Array  # (m, k) float32
    mixing: Array  # (m, M) with orthonormal rows
    sample_rate: int
    gains: Array  # (M, 1): the caller's sources = gains × sources here, plus their offsets
    noise: Noise | None = None  # in these channels

    @classmethod
    def of(cls, mixtures: Array, mixing: Array, sample_rate: int, noise: Noise | None = None) -> "Stretch":
        """For mixtures (m, k) and a matrix (m, M) of full row rank."""
        norms = np.linalg.norm(mixing, axis=0)
        centred = mixtures - mixtures.mean(axis=1, keepdims=True)
        axes, strengths, _ = np.linalg.svd(mixing / norms, full_matrices=False)
        if noise:  # an axis that the sources hardly reach holds mostly noise, and mustn't be magnified
            share = noise.power / max(centred.var(axis=1).sum(), noise.power)
            strengths = np.sqrt(strengths**2 + NOISE_MARGIN * share * np.mean(strengths**2))
        whiten = (axes / strengths).T
        whitened = whiten @ centred
        # With the rate in the level, a sound has the same coefficients however it is sampled.
        level = max(np.sqrt(np.mean(whitened**2) * sample_rate / PAPER_RATE), SILENCE)
        return cls(
            (whitened / level).astype(np.float32),
            whiten @ mixing / norms,
            sample_rate,
            level / norms[:, None],
            noise and noise.through(whiten / level),
        )

    def noise_in(self, stft: Stft) -> Array | None:
        """The noise's covariance in each bin, (m, m, bins, 1)."""
        return self.noise.at(stft.frequencies(self.sample_rate)) if self.noise else None

    def stft(self, window_ms: float) -> Stft:
        return SineStft.of(self.sample_rate, window_ms)

    def band(self, stft: Stft, top_hz: float) -> tuple[slice, slice]:
        """The index of the bins below `top_hz` in coefficients (rows, bins, frames)."""
        return np.s_[:, : np.searchsorted(stft.frequencies(self.sample_rate), top_hz)]


def stretch_separator(problem: Problem, estimate: Callable[[Stretch, Progress], Array]) -> Separator:
    """A separator from `estimate`, which gives the sources (M, k) of a stretch."""
    mixing, rate = problem.mixing, problem.sample_rate or PAPER_RATE
    noise = find_noise(problem.mixtures, mixing, rate)
    norms = np.linalg.norm(mixing, axis=0)
    pseudo_inverse = np.linalg.pinv(mixing / norms) / norms[:, None]

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        if mixing.shape[0] == mixing.shape[1] and not noise:
            return pseudo_inverse @ mixtures
        stretch = Stretch.of(mixtures, mixing, rate, noise)
        sources = stretch.gains * estimate(stretch, progress)
        sources += sparsest(mixtures.mean(axis=1, keepdims=True), mixing / norms) / norms[:, None]
        if not noise:
            sources += pseudo_inverse @ (mixtures - mixing @ sources)  # what float32 rounded away
        return sources

    return Separator(apply, noise)


def smoothed(values: Array, weight: float = 0.5) -> Array:
    """A 3×3 mean over (..., bins, frames), in which a neighbour counts `weight` times the centre."""
    scaled = weight * values
    across = values.copy()
    across[..., 1:, :] += scaled[..., :-1, :]
    across[..., :-1, :] += scaled[..., 1:, :]
    np.multiply(across, weight, out=scaled)
    across[..., 1:] += scaled[..., :-1]
    across[..., :-1] += scaled[..., 1:]
    across /= (1 + 2 * weight) ** 2
    return across


def powers_along(mixtures: Array, mixing: Array) -> Array:
    """The power of mixtures (m, bins, frames) along each column, (M, bins, frames)."""
    return power(transformed(unit_columns(mixing).T, mixtures))


def local_estimate(mixtures: Array, mixing: Array, noise: Array | None = None, rounds: int = 2) -> Array:
    """Coefficients (m, bins, frames) -> (M, bins, frames), from each point's 3×3 neighbourhood alone."""
    total = power(mixtures).sum(axis=0)
    # A source is likely loud where little of the power lies off its direction.
    off = smoothed(np.abs(total - powers_along(mixtures, mixing)) + 1e-4 * total + SILENCE, 0.2)
    sources = posterior_mean(mixing, smoothed(total) * off.min(axis=0) / off, mixtures, noise)
    for _ in range(rounds):
        sources = posterior_mean(mixing, smoothed(power(sources)), mixtures, noise)
    return sources


def local_sources(stretch: Stretch) -> Array:
    """The local estimate as signals, (M, k)."""
    stft = stretch.stft(LOCAL_WINDOW_MS)
    coefficients = local_estimate(stft.forward(stretch.mixtures), stretch.mixing, stretch.noise_in(stft))
    return stft.inverse(coefficients, stretch.mixtures.shape[1])

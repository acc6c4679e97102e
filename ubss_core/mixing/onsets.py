"""Single-source detection for rooms: at an onset, the direct sound of one source arrives before any echo.

Each frame keeps the phase of the cross-spectrum in the bins whose power has just risen. Its inverse
transform is a correlation, whose peak is that frame's vote for a delay between two channels.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.mixing.base import Observation
from ubss_core.mixing.points import unit_blocks
from ubss_core.signals.stft import Stft

WINDOW_MS, OVERLAP = 32, 0.75  # five times the longest delay, and short against the first echoes
MAX_DELAY_SECONDS = 0.0065  # 2 m of path, and a little more
TOP_HZ = 8000  # speech has little above it
FULL_WEIGHT_HZ = 2000  # lower bins count less: there a room's echoes are in phase at close microphones
RISE = 3  # how many times the earlier power a bin must have before it counts
QUIETEST = 3e-5  # of the mean power
LEAST_BINS = 3  # a frame with less weight than this doesn't vote
UPSIDE_DOWN = 2  # how many times better a channel must fit that way; most are wired rightly
FINER = 4  # the correlation is sampled this much finer than the band needs, and a parabola does the rest


@dataclass(frozen=True)
class Onsets:
    """The frames that vote."""

    delays: Array  # (m, N) seconds after the reference channel
    coherence: Array  # (N,) 0 to 1: how well the rising bins agree on those delays
    significance: Array  # (N,) the same, in standard deviations of chance
    powers: Array  # (m, N) of the rising bins
    seconds: Array  # (N,)
    polarities: Array  # (m,) 1, or −1 for a channel that is upside down

    @property
    def weights(self) -> Array:
        return self.coherence * self.significance


class Correlated(NamedTuple):
    """One block's frames. Each channel is also tried upside down, as a miswired microphone would be."""

    delays: Array  # (m − 1, 2, N)
    heights: Array  # (m − 1, 2, N): Σ weight × cos(phase error)
    most: Array  # (N,) the height if all bins agreed
    chance: Array  # (N,) its standard deviation if none did
    powers: Array
    seconds: Array


def find_onsets(observation: Observation, channels: list[int]) -> Onsets:
    """Among these channels, of which the first is the reference."""
    rate, parts, start = observation.sample_rate, [], 0
    for block in unit_blocks(observation):
        parts.append(_correlated(block[channels], rate, start / rate))
        start += block.shape[1]
    frames = Correlated(*(np.concatenate(values, axis=-1) for values in zip(*parts, strict=True)))
    # The fourth power leaves the choice to the cleanest onsets.
    upright, inverted = np.sum((frames.heights / frames.most) ** 4, axis=2).T
    flipped = (inverted > UPSIDE_DOWN * upright)[:, None]
    delays = np.where(flipped, frames.delays[:, 1], frames.delays[:, 0])
    height = np.where(flipped, frames.heights[:, 1], frames.heights[:, 0]).mean(axis=0).clip(0)
    return Onsets(
        np.vstack([np.zeros(len(height)), delays]),
        height / frames.most,
        height / frames.chance,
        frames.powers,
        frames.seconds,
        np.append(1, np.where(flipped, -1, 1)),
    )


def _correlated(block: Array, rate: int, start: float) -> Correlated:
    stft = Stft.of(rate, WINDOW_MS, OVERLAP)
    hertz = stft.frequencies(rate).astype(np.float32)
    hertz = hertz[hertz <= TOP_HZ]
    plane = stft.forward(block - block.mean(axis=1, keepdims=True))[:, : len(hertz)]
    magnitudes = np.abs(plane)
    power = np.sum(magnitudes**2, axis=0)
    before = np.pad(power, [(0, 0), (3, 0)], "maximum")
    earlier = np.maximum(before[:, :-3], before[:, 1:-2])  # the next frame back overlaps this one too much
    rising = np.clip(1 - (RISE * earlier + QUIETEST) / (power + 1e-20), 0, 1)
    rising *= np.minimum(hertz / FULL_WEIGHT_HZ, 1)[:, None]

    phases = plane / (magnitudes + 1e-20)
    weights = _with_neighbours(rising)
    frames = np.flatnonzero(weights.sum(axis=0) > LEAST_BINS)
    weights = weights[:, frames]
    peaks = []
    for phase in phases[1:]:
        cross = _with_neighbours(rising * phase * phases[0].conj())[:, frames]
        correlations, step = _correlations(cross.T, float(hertz[1]))
        peaks.append([_highest(correlations, step), _highest(-correlations, step)])
    delays, heights = np.moveaxis(np.array(peaks), 2, 0)
    return Correlated(
        delays,
        heights,
        weights.sum(axis=0) + LEAST_BINS,  # a few bins agree on some delay by chance
        np.sqrt(np.sum(weights**2, axis=0) + 1),
        np.sum(magnitudes[..., frames] ** 2 * rising[:, frames], axis=1),
        start + frames * stft.hop / rate,
    )


def _with_neighbours(values: Array) -> Array:
    """(bins, frames), summed over three frames."""
    summed = values.copy()
    summed[:, 1:] += values[:, :-1]
    summed[:, :-1] += values[:, 1:]
    return summed


def _correlations(cross: Array, bin_hz: float) -> tuple[Array, float]:
    """Cross-spectra (frames, bins) -> (frames, delays), centred on no delay, and the step in seconds."""
    size = fft.next_fast_len(2 * FINER * (cross.shape[1] - 1), real=True)
    step = 1 / (size * bin_hz)
    reach = round(MAX_DELAY_SECONDS / step)
    return np.roll(fft.irfft(cross, size), reach, axis=1)[:, : 2 * reach + 1] * (size / 2), step


def _highest(correlations: Array, step: float) -> tuple[Array, Array]:
    """Each frame's best delay in seconds, and the correlation there."""
    best = correlations[:, 1:-1].argmax(axis=1) + 1
    left, top, right = np.take_along_axis(correlations, best[:, None] + [-1, 0, 1], axis=1).T
    shift = np.clip((right - left) / np.maximum(2 * (2 * top - left - right), 1e-9), -1, 1)
    return (best - correlations.shape[1] // 2 + shift) * step, top

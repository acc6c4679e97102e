"""Mel-scaled spectrograms for the eye."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.stft import Stft

BANDS, COLUMNS = 96, 360
WINDOW_MS = 48  # long enough that the narrowest band holds a bin
RANGE_DB = 70
TICKS_HZ = (500, 2_000, 6_000, 16_000)


@cache
def mel_bands(sample_rate: int) -> tuple[Array, Array]:
    """Each band's weights on the bins, (BANDS, bins), and its centre in Hz, (BANDS,)."""
    # librosa.feature would compile for many seconds on its first use, so only the filters come from librosa.
    import librosa

    size = Stft.of(sample_rate, WINDOW_MS).size
    weights = librosa.filters.mel(sr=sample_rate, n_fft=size, n_mels=BANDS, htk=True, norm=1)
    return weights, librosa.mel_frequencies(BANDS + 2, fmax=sample_rate / 2, htk=True)[1:-1]


def mel_levels(signals: Iterable[Array], sample_rate: int) -> tuple[Array, dict[int, float]]:
    """k signals -> uint8 (k, BANDS, columns) on one dB scale, and the height (0 to 1) of some Hz.

    Each is (n,), or (channels, n), whose magnitudes are averaged.
    """
    stft, (weights, centres) = Stft.of(sample_rate, WINDOW_MS), mel_bands(sample_rate)

    def pooled(signal: Array) -> Array:
        bands = weights @ np.abs(stft.forward(np.atleast_2d(signal).astype(np.float32))).mean(axis=0)
        frames = np.linspace(0, bands.shape[1], min(COLUMNS, bands.shape[1]), endpoint=False)
        return np.maximum.reduceat(bands, frames.astype(int), axis=1)

    magnitudes = np.array([pooled(signal) for signal in signals])
    levels = 20 * np.log10(magnitudes / (magnitudes.max() or 1) + 1e-9) / RANGE_DB + 1
    heights = np.linspace(0, 1, BANDS)
    ticks = {hz: float(np.interp(hz, centres, heights)) for hz in TICKS_HZ if hz < 0.4 * sample_rate}
    return (255 * levels.clip(0, 1)).astype(np.uint8), ticks


def loudest_bin(signal: Array, sample_rate: int) -> tuple[float, Array, Array, float]:
    """A signal's strongest frequency in Hz, the frames' times, its dB in each, and the dB over all points."""
    stft = Stft.of(sample_rate)
    power = np.abs(stft.forward(signal)) ** 2
    power = power / (power.max() or 1) + 10 ** (-RANGE_DB / 10)
    loudest = 1 + power[1:].sum(axis=1).argmax()
    hertz, times = stft.frequencies(sample_rate)[loudest], stft.times(power.shape[1], sample_rate)
    return hertz, times, 10 * np.log10(power[loudest]), 10 * np.log10(power.mean())

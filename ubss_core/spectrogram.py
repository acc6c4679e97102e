"""Mel-scaled spectrograms for the eye."""

from functools import cache

import numpy as np

from ubss_core.kinds import Array
from ubss_core.stft import Stft

BANDS, COLUMNS = 96, 360
RANGE_DB = 70
TICKS_HZ = (500, 2_000, 6_000, 16_000)


@cache
def band_centres(sample_rate: int) -> Array:
    """In Hz, (BANDS,)."""
    import librosa  # about a second, so it waits until a spectrogram is wanted

    return librosa.mel_frequencies(BANDS, fmax=sample_rate / 2, htk=True)


def mel_levels(signals: Array, sample_rate: int) -> tuple[Array, dict[int, float]]:
    """Signals (k, n) -> uint8 (k, BANDS, columns) on one dB scale, and the height (0 to 1) of some Hz."""
    stft, centres = Stft.of(sample_rate), band_centres(sample_rate)
    bins = np.rint(centres / sample_rate * stft.size).astype(int)

    def pooled(signal: Array) -> Array:
        magnitude = np.abs(stft.forward(signal))
        frames = np.linspace(0, magnitude.shape[1], min(COLUMNS, magnitude.shape[1]), endpoint=False)
        return np.maximum.reduceat(np.maximum.reduceat(magnitude, frames.astype(int), axis=1), bins, axis=0)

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

"""A band of frequencies, moved down to zero and sampled no faster than it needs."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.signals.stft import SineStft, Stft


@dataclass(frozen=True)
class Band:
    low_hz: float
    high_hz: float

    @property
    def sample_rate(self) -> float:
        return 2 * (self.high_hz - self.low_hz)

    def span(self, seconds: float) -> slice:
        """Its place in the spectrum of a signal this long."""
        return slice(round(self.low_hz * seconds), round(self.high_hz * seconds) + 1)

    def signals(self, spectra: Array, seconds: float) -> Array:
        """Whole orthonormal spectra (..., frequencies) -> the band as signals, with the same STFT values."""
        return fft.irfft(spectra[..., self.span(seconds)], norm="ortho")

    def stft(self, window_ms: float) -> Stft:
        return SineStft.of(self.sample_rate, window_ms)

    def hertz(self, stft: Stft) -> Array:
        """The frequency that each bin had before the move, (bins,)."""
        return self.low_hz + stft.frequencies(self.sample_rate)


def forward(stft: Stft, signals: Array) -> Array:
    """(..., samples) -> (bins, ..., frames)."""
    return np.moveaxis(stft.forward(signals), -2, 0)


def inverse(stft: Stft, coefficients: Array, length: int) -> Array:
    """(bins, ..., frames) -> (..., length)."""
    return stft.inverse(np.moveaxis(coefficients, 0, -2), length)

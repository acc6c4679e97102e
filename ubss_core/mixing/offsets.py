"""Channels that are out of step, such as two phones' recordings that were started one after the other."""

import numpy as np
from scipy import fft

from ubss_core.base.arrays import Array

LOW_HZ, HIGH_HZ = 100, 4000  # where every microphone hears, and speech is strong
MAX_OFFSET_SECONDS = 30  # and at most half the recording
IN_STEP_SECONDS = 0.008  # sound needs 6 ms for the 2 m between the furthest microphones
STANDING_OUT = 12  # standard deviations; chance reaches about 5
OVER_IN_STEP = 3  # times any peak in step, so that an echo or a doubled instrument doesn't count


def offsets_of(signals: Array, sample_rate: int) -> Array:
    """Whole samples by which each channel of (m, n) is late, (m,). All are 0 unless some are clearly apart.

    They are the peaks of the whitened cross-correlation with the loudest channel (Knapp & Carter's PHAT).
    """
    excerpt = _loudest_part(signals, 2 * MAX_OFFSET_SECONDS * sample_rate)
    excerpt = (excerpt / (np.abs(excerpt).max() or 1)).astype(np.float32)
    size = 2 * fft.next_fast_len(
        3 * excerpt.shape[1] // 4 + 1, real=True
    )  # so that half the length won't wrap
    low, high = (round(hertz * size / sample_rate) for hertz in (LOW_HZ, HIGH_HZ))
    # Tapered ends, or the step at which all channels begin would pass for a sound that they share.
    ramp = np.minimum(np.arange(excerpt.shape[1], dtype=np.float32) / (0.02 * sample_rate), 1)
    spectra = fft.rfft(excerpt * (ramp * ramp[::-1]), size)[:, : high + 1]
    spectra[:, :low] = 0
    phases = spectra / (np.abs(spectra) + 1e-3 * np.abs(spectra).mean(axis=1, keepdims=True) + 1e-20)
    cross = phases * phases[excerpt.std(axis=1).argmax()].conj()

    correlations = np.abs(fft.irfft(cross, fft.next_fast_len(2 * high + 2, real=True)))
    lags = fft.fftfreq(correlations.shape[1], 1 / size)
    in_step, possible = np.abs(lags) <= IN_STEP_SECONDS * sample_rate, np.abs(lags) <= excerpt.shape[1] / 2
    offsets = np.zeros(len(signals))
    for channel, correlation in enumerate(correlations):
        peak = np.argmax(correlation * possible)
        chance = STANDING_OUT * np.sqrt(np.mean(correlation**2))
        if correlation[peak] > max(chance, OVER_IN_STEP * correlation[in_step].max()):
            near = _around(lags[peak], lags[1])  # the search was at a lower rate than the recording's
            offsets[channel] = near[np.abs(fft.irfft(cross[channel], size)[near]).argmax()]
    return offsets - offsets.min()


def _around(lag: float, step: float) -> Array:
    """The whole samples within a step of a lag."""
    return np.arange(round(lag - step), round(lag + step) + 1)


def _loudest_part(signals: Array, length: int) -> Array:
    starts = range(0, max(signals.shape[1] - length, 0) + 1, length // 2)
    start = max(starts, key=lambda start: np.abs(signals[:, start : start + length : 64]).mean())
    return signals[:, start : start + length]

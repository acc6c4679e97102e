"""How late a system's output is. A sound that is out of step gives itself away at every switch."""

import numpy as np
from scipy import fft

from ubss_core.base.arrays import Array

MAX_DELAY_SECONDS = 2  # well past the latency of codecs and streaming separators
MIN_LIKENESS = 0.1  # an output that holds 1 % of its energy from the reference
MIN_IMPROVEMENT = 0.01  # a steady tone fits equally well a period later, and then stays where it is
WHITENING_FLOOR = 1e-3  # of the mean magnitude: keeps empty bands from being raised to full weight


def find_delay(reference: Array, output: Array, sample_rate: int) -> int | None:
    """The samples by which `output` lags, or None if it doesn't resemble the reference at any delay.

    Both are (channels, n), and their lengths may differ. A negative delay means that it is early.
    """
    shortest = min(reference.shape[1], output.shape[1])
    reach = min(MAX_DELAY_SECONDS * sample_rate, shortest // 2)
    size = fft.next_fast_len(reference.shape[1] + output.shape[1], real=True)
    cross_spectrum = (fft.rfft(output, size) * fft.rfft(reference, size).conj()).sum(axis=0)
    if not cross_spectrum.any():
        return None
    # GCC-PHAT: with every frequency weighted alike, a held note can't outvote the rest.
    magnitude = np.abs(cross_spectrum)
    correlation = fft.irfft(cross_spectrum / (magnitude + WHITENING_FLOOR * magnitude.mean()), size)
    delays = np.arange(-reach, reach + 1)  # negative ones index from the end, where the FFT puts them
    best = int(delays[np.abs(correlation[delays]).argmax()])

    unmoved, moved = _likeness(reference, output, 0), _likeness(reference, output, best)
    if max(unmoved, moved) < MIN_LIKENESS:
        return None
    return best if moved > unmoved + MIN_IMPROVEMENT else 0


def _likeness(reference: Array, output: Array, delay: int) -> float:
    """The size of the correlation coefficient, 0 to 1, where the two overlap once `delay` is removed."""
    reference, output = reference[:, max(-delay, 0) :], output[:, max(delay, 0) :]
    length = min(reference.shape[1], output.shape[1])
    reference, output = reference[:, :length], output[:, :length]
    norms = np.linalg.norm(reference) * np.linalg.norm(output)
    return float(abs(np.sum(reference * output)) / norms) if norms else 0.0

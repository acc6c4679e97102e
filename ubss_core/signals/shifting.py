"""Signals moved in time, by any fraction of a sample."""

import numpy as np

from ubss_core.base.arrays import Array

REACH = 64  # taps on either side of the sinc: accurate to within 3 % of the highest frequency
KAISER_BETA = 6


def delayed(signals: Array, delays: Array, n_samples: int) -> Array:
    """Each row of (rows, n) later by its delay in samples, which may be negative: (rows, n_samples)."""
    from scipy.signal import oaconvolve

    moved = np.zeros((len(signals), n_samples), signals.dtype)
    for row, signal, delay in zip(moved, signals, delays, strict=True):
        whole = round(delay)
        if not np.isclose(delay, whole, rtol=0, atol=1e-6):
            taps = np.sinc(np.arange(-REACH, REACH + 1) - (delay - whole)) * np.kaiser(
                2 * REACH + 1, KAISER_BETA
            )
            signal, whole = oaconvolve(signal, taps.astype(signal.dtype)), whole - REACH
        first = max(whole, 0)
        part = signal[first - whole :][: max(n_samples - first, 0)]
        row[first : first + len(part)] = part
    return moved

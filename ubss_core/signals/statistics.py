"""How far a signal is from Gaussian."""

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array


def kurtosis(signals: ArrayLike) -> Array:
    """Excess kurtosis along the last axis: negative is sub-Gaussian. A constant signal gives 0."""
    values = np.asarray(signals, dtype=float)
    squares = (values - values.mean(axis=-1, keepdims=True)) ** 2
    variance = squares.mean(axis=-1, keepdims=True)
    fourth = np.mean((squares / np.where(variance > 0, variance, 1)) ** 2, axis=-1)
    return np.where(variance[..., 0] > 0, fourth - 3, 0.0)  # 2006, eq. 18

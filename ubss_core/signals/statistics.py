"""How far a signal is from Gaussian."""

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.signals.directions import unit_columns


def kurtosis(signals: ArrayLike) -> Array:
    """Excess kurtosis along the last axis: negative is sub-Gaussian. A constant signal gives 0."""
    values = np.asarray(signals, dtype=float)
    squares = (values - values.mean(axis=-1, keepdims=True)) ** 2
    variance = squares.mean(axis=-1, keepdims=True)
    fourth = np.mean((squares / np.where(variance > 0, variance, 1)) ** 2, axis=-1)
    return np.where(variance[..., 0] > 0, fourth - 3, 0.0)  # 2006, eq. 18


def pearson(values: Array) -> Array:
    """The correlation between each two of (K, ...): (K, K). A constant one correlates with nothing."""
    rows = values.reshape(len(values), -1)
    unit = unit_columns((rows - rows.mean(axis=1, keepdims=True)).T)
    return unit.T @ unit


def predictability(values: Array) -> Array:
    """The share of each one's variance that the others of (K, ...) explain, (K,)."""
    loading = 0.01  # for two that are the same
    return 1 - 1 / np.linalg.inv(pearson(values) + loading * np.eye(len(values))).diagonal()

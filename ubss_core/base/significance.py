"""Many tests at once."""

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array


def holm(p_values: ArrayLike) -> Array:
    """Holm's step-down correction, (tests,) -> (tests,). It holds the chance of any false finding."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)

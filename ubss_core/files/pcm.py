"""Integer samples as floats."""

import numpy as np

from ubss_core.base.arrays import Array


def at_full_scale(samples: Array) -> Array:
    """As float32, with an integer type's whole range brought to ±1. Floats keep their values."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):  # what isn't finite is refused by name later
            return samples.astype(np.float32, copy=False)
    half_range = 2.0 ** (8 * samples.itemsize - 1)
    silence = half_range if samples.dtype.kind == "u" else 0
    return ((samples - silence) / half_range).astype(np.float32)

"""Checks on the arrays that users hand in."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError


def as_signals(values: ArrayLike, what: str, rows: str) -> Array:
    """Finite floats (rows, samples). float32 and float64 arrays are passed on uncopied."""
    try:
        signals = np.atleast_2d(values)
    except ValueError as error:
        raise InputError(f"The {what} differ in length. Cut or pad them to one length.") from error
    if signals.dtype.kind not in "fiu" or signals.ndim != 2:
        raise InputError(
            f"The {what} must be real numbers shaped ({rows}, samples), not {signals.dtype} {signals.shape}."
        )
    if signals.size == 0:
        raise InputError(f"The {what} are empty: they have no samples. Use a recording that holds sound.")
    if signals.shape[1] <= limits.MAX_CHANNELS < len(signals):
        raise InputError(
            f"The {what} have shape {signals.shape}, which looks like (samples, {rows}). "
            f"Transpose the array with .T to get ({rows}, samples)."
        )
    if signals.dtype.kind == "u":  # unsigned PCM puts silence at mid-scale
        signals = signals - (np.iinfo(signals.dtype).max + 1) / 2
    elif signals.dtype not in (np.float32, np.float64):
        signals = signals.astype(np.float64)
    if not np.isfinite([signals.min(), signals.max()]).all():
        raise InputError(f"The {what} contain NaN or infinity. Remove or replace those samples.")
    return signals


def as_mixtures(values: ArrayLike, sample_rate: float | None) -> Array:
    """Mixtures (m, n) within the limits, with some sound in them."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        limits.check_extent(max(values.shape), sample_rate)  # before any pass over a huge array
    mixtures = as_signals(values, "mixtures", "channels")
    limits.check_channels(len(mixtures))
    limits.check_extent(mixtures.shape[1], sample_rate)
    if not mixtures.any():
        raise InputError("The recording is pure silence, so there is nothing to separate. Check the input.")
    return mixtures


def as_whole_number(value: object, name: str) -> int:
    """3 and 3.0 are both 3. `name` is the argument's."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.", name)
    return int(float(value))


def as_seed(value: object) -> int:
    if (seed := as_whole_number(value, "seed")) < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}.", "seed")
    return seed


def as_sample_rate(value: object) -> int:
    """In Hz, within the limits."""
    rate = as_whole_number(value, "sample_rate")
    limits.check_extent(1, rate)
    return rate


def as_images(values: Any, what: str) -> list[Array]:
    """Finite floats (channels, samples) for each source, all of one shape. A list needs no copy."""
    wrong = f"The {what} must be images, shaped (sources, channels, samples). For mono sources, use bss_eval."
    try:
        are_images = len(values) > 0 and all(np.ndim(image) == 2 for image in values)
    except (TypeError, ValueError) as error:
        raise InputError(wrong) from error
    if not are_images:
        raise InputError(wrong)
    images = [as_signals(image, what, "channels") for image in values]
    if len({image.shape for image in images}) > 1:
        raise InputError(f"The {what} differ in shape. Give them all the same channels and length.")
    return images


def as_real_matrix(values: ArrayLike) -> Array:
    """Floats (rows, columns). A complex matrix is refused, since casting would drop its imaginary part."""
    try:
        matrix = np.array(values, dtype=complex)
    except (TypeError, ValueError) as error:
        raise InputError("The matrix must be rows of numbers, all of one length.", "matrix") from error
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError("The matrix needs one row a channel and one column a source.", "matrix")
    if np.any(np.abs(matrix.imag) > 0):
        raise InputError("The matrix is complex, but it must hold real gains. Give a real one.", "matrix")
    return matrix.real.copy()


def as_finite(values: ArrayLike, what: str, dtype: type) -> Array:
    """Part of a spatial model, as a new array."""
    try:
        array: Array = np.asarray(values).astype(dtype, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be an array of {dtype.__name__} numbers.", "mixing") from error
    if not array.size or not np.isfinite(array).all():
        raise InputError(f"The {what} are empty, or contain NaN or infinity. Give finite numbers.", "mixing")
    return array

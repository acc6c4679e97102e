"""Checks on the arrays that users hand in."""

import numpy as np
from numpy.typing import ArrayLike

from ubss_core import limits
from ubss_core.directions import closest_pair
from ubss_core.errors import InputError
from ubss_core.kinds import Array

PARALLEL_DEGREES = 0.05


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


def as_matrix(values: ArrayLike, n_channels: int | None = None, n_sources: int | None = None) -> Array:
    """A usable mixing matrix (m, M): finite, with no zero column and no two columns parallel."""
    try:
        matrix = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("The matrix must be rows of numbers, all of one length.", "matrix") from error
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError("The matrix needs one row a channel and one column a source.", "matrix")
    rows, columns = matrix.shape
    if (n_channels or rows, n_sources or columns) != matrix.shape:
        needs = [f"{n_channels} rows, one a channel"] if n_channels else []
        needs += [f"{n_sources} columns, one a source"] if n_sources else []
        swapped = (n_channels or columns, n_sources or rows) == (columns, rows)
        raise InputError(
            f"The matrix is {rows} × {columns}, but it needs {' and '.join(needs)}."
            + (" Is it transposed?" if swapped else ""),
            "matrix",
        )
    if not limits.MIN_CHANNELS <= rows <= limits.MAX_CHANNELS or columns > limits.MAX_SOURCES:
        raise InputError(
            f"The matrix is {rows} × {columns}; the limit is {limits.MIN_CHANNELS} to {limits.MAX_CHANNELS} "
            f"rows (channels) and {limits.MAX_SOURCES} columns (sources).",
            "matrix",
        )
    for row, column in np.argwhere(~np.isfinite(matrix)):
        raise InputError(
            f"Row {row + 1}, column {column + 1} of the matrix is empty or not a number. Type one there.",
            "matrix",
        )
    for column in np.flatnonzero(~matrix.any(axis=0)):
        raise InputError(
            f"Column {column + 1} of the matrix is all zeros, so that source reaches no channel. "
            "Give it a non-zero entry.",
            "matrix",
        )
    first, second, degrees = closest_pair(matrix / np.abs(matrix).max(axis=0))
    if degrees < PARALLEL_DEGREES:
        raise InputError(
            f"Columns {first + 1} and {second + 1} of the matrix are parallel, so nothing can tell those "
            "sources apart. Change an entry in one of them.",
            "matrix",
        )
    return matrix


def as_initial_values(
    beta: ArrayLike | None, variance: ArrayLike | None, n_sources: int
) -> tuple[Array, Array]:
    """EM's initial β and σ², each (M,). What is left out is 1."""
    checked = []
    for field, symbol, given in (("beta_init", "β", beta), ("variance_init", "σ²", variance)):
        try:
            checked.append(np.broadcast_to(np.asarray(1 if given is None else given, float), n_sources))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Give one initial {symbol} for each of the {n_sources} sources.", field
            ) from error
    betas, variances = checked
    if not np.all((betas > -1) & (betas <= limits.MAX_INITIAL_BETA)):
        raise InputError(
            f"Each β must be a number above −1 and at most {limits.MAX_INITIAL_BETA}. "
            "Try 0 (Gaussian) or 1 (Laplace).",
            "beta_init",
        )
    if not np.all((variances > 0) & np.isfinite(variances)):
        raise InputError("Each σ² must be a number above 0. Try 1.", "variance_init")
    return betas, variances

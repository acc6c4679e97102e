"""A pan-pot mix: each source reaches each channel at once, with one gain (2009, eq. 1)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_real_matrix
from ubss_core.base.errors import InputError
from ubss_core.signals.directions import closest_pair

PARALLEL_DEGREES = 0.05  # about what four typed decimals can tell apart


@dataclass(frozen=True)
class Panned:
    """x = A s."""

    matrix: Array  # A, (m, M)

    kind: ClassVar[str] = "panned"

    @property
    def shape(self) -> tuple[int, ...]:
        """(m, M)."""
        return self.matrix.shape


def as_matrix(values: ArrayLike, n_channels: int | None = None, n_sources: int | None = None) -> Array:
    """A usable mixing matrix (m, M): finite, with no zero column and no two columns parallel."""
    matrix = as_real_matrix(values)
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
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"Row {row + 1}, column {column + 1} of the matrix is empty or not a number. Type one there.",
            "matrix",
        )
    if not matrix.any(axis=0).all():
        column = np.flatnonzero(~matrix.any(axis=0))[0]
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

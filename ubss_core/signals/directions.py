"""Columns of a mixing matrix as directions: lines through the origin, with no sign."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError


def unit_columns(matrix: Array) -> Array:
    """(m, k) with every column scaled to length 1. Zero columns stay zero."""
    norms = np.linalg.norm(matrix, axis=0)
    return matrix / np.where(norms > 0, norms, 1)


def angles(first: Array, second: Array) -> Array:
    """Degrees, 0 to 90, between each column of (m, j) and each of (m, k): (j, k)."""
    return np.degrees(np.arccos(np.minimum(np.abs(unit_columns(first).T @ unit_columns(second)), 1)))


def closest_pair(matrix: Array) -> tuple[int, int, float]:
    """The two columns nearest in direction, and the degrees between them."""
    between = angles(matrix, matrix) + np.diag(np.full(matrix.shape[1], np.inf))
    first, second = sorted(np.unravel_index(between.argmin(), between.shape))
    return int(first), int(second), float(between[first, second])


def filled_from(candidates: Array, matrix: Array, count: float) -> Array:
    """The matrix (m, k) made up to `count` columns, each the candidate (m, j) farthest from those so far."""
    while matrix.shape[1] < count:
        gaps = angles(matrix, candidates).min(axis=0, initial=90)
        matrix = np.column_stack([matrix, candidates[:, gaps.argmax()]])
    return matrix


def in_standard_form(matrix: Array) -> Array:
    """Unit columns, each with its largest entry positive, ordered from the first channel to the last."""
    unit = unit_columns(matrix)
    # The slope settles ties, so that (1, -1) doesn't flip with a slightly different estimate.
    largest = (np.abs(unit) * np.linspace(1.03, 1, len(unit))[:, None]).argmax(axis=0)
    unit = unit * np.sign(unit[largest, np.arange(unit.shape[1])])
    return unit[:, np.argsort(np.arange(len(unit)) @ (unit * np.abs(unit)), kind="stable")]


def random_matrix(
    n_channels: int,
    n_sources: int,
    rng: np.random.Generator,
    *,
    max_condition: float = 5.0,
    min_degrees: float = 0.0,
) -> Array:
    """Random unit columns (m, M), drawn until they are well conditioned and far enough apart."""
    for attempt in range(20_000):
        matrix = rng.standard_normal((n_channels, n_sources))
        if attempt > 200:  # near-square matrices are rarely well conditioned, so even out their axes
            left, strengths, right = np.linalg.svd(matrix, full_matrices=False)
            matrix = left * strengths**0.3 @ right
        matrix = unit_columns(matrix)
        if closest_pair(matrix)[2] >= min_degrees and np.linalg.cond(matrix) < max_condition:
            return matrix
    raise InputError(
        f"No {n_channels} × {n_sources} matrix was found with columns {min_degrees:g}° apart. Allow less.",
        "matrix",
    )

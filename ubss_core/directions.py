"""Columns of a mixing matrix as directions: lines through the origin, with no sign."""

import numpy as np

from ubss_core.kinds import Array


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
        matrix = np.column_stack([matrix, candidates[:, angles(matrix, candidates).min(axis=0).argmax()]])
    return matrix


def in_standard_form(matrix: Array) -> Array:
    """Unit columns, each with its largest entry positive, ordered from the first channel to the last."""
    unit = unit_columns(matrix)
    # The slope settles ties, so that (1, -1) doesn't flip with a slightly different estimate.
    largest = (np.abs(unit) * np.linspace(1.03, 1, len(unit))[:, None]).argmax(axis=0)
    unit = unit * np.sign(unit[largest, np.arange(unit.shape[1])])
    return unit[:, np.argsort(np.arange(len(unit)) @ (unit * np.abs(unit)), kind="stable")]

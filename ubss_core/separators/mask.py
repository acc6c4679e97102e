"""The TF-disjoint baseline (Yilmaz & Rickard, 2004): each point belongs to the column nearest in angle."""

from functools import partial

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.projection import nearest_subspace
from ubss_core.separators.room.per_bin import per_bin


def prepare(problem: Problem) -> Separator:
    if problem.room:
        return per_bin(problem, lambda matrix: partial(nearest_column, matrix), inverting=False)
    return nearest_subspace(problem, n_active=1)


def nearest_column(matrix: Array, points: Array) -> Array:
    """For a complex matrix (m, M): each of the points (m, N) projected onto its nearest column, (M, N)."""
    norms = np.linalg.norm(matrix, axis=0)[:, None] + 1e-12
    along = matrix.conj().T @ points / norms
    nearest = np.abs(along).argmax(axis=0) == np.arange(len(along))[:, None]
    return np.where(nearest, along / norms, 0)

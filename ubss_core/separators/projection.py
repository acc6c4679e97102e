"""The TF-nondisjoint baseline (Aïssa-El-Bey et al., 2007): fewer sources than channels sound at a point.

The columns of the active sources span a subspace, so the nearest such subspace names them, and least
squares within it gives their values.
"""

from itertools import combinations

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.base import Problem, Separator, per_point
from ubss_core.signals.blocks import in_spans
from ubss_core.subspace import SINGULAR


def prepare(problem: Problem) -> Separator:
    return nearest_subspace(problem, max(len(problem.mixing) - 1, 1))


def nearest_subspace(problem: Problem, n_active: int) -> Separator:
    """Give each point to the `n_active` columns that explain most of its energy."""
    n_channels, n_sources = problem.mixing.shape
    groups = np.array(list(combinations(range(n_sources), n_active)))
    columns = problem.mixing[:, groups].transpose(1, 0, 2)
    axes, strengths, _ = np.linalg.svd(columns, full_matrices=False)
    spanned = strengths > SINGULAR * strengths[:, :1]  # parallel columns span less than their number
    onto_axes = (axes * spanned[:, None]).transpose(0, 2, 1).reshape(-1, n_channels)
    inverses = np.linalg.pinv(columns, SINGULAR)

    def solve(points: Array) -> Array:
        energy = (onto_axes @ points.real) ** 2 + (onto_axes @ points.imag) ** 2
        best = energy.reshape(len(groups), n_active, -1).sum(axis=1).argmax(axis=0)
        sources = np.zeros((n_sources, len(best)), points.dtype)
        sources[groups[best].T, np.arange(len(best))] = np.einsum("pkm,mp->kp", inverses[best], points)
        return sources

    return per_point(
        problem, lambda x: in_spans(solve, x.reshape(len(x), -1), groups.size).reshape(-1, *x.shape[1:])
    )

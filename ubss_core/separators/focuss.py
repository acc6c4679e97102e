"""FOCUSS (Gorodnitsky & Rao, 1997): from A⁺x, repeat a minimum norm weighted by the last solution.

It descends Σ|s|^p to the nearest local minimum, which need not be the lowest one.
"""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace.lp import newton_step
from ubss_core.separators.base import Problem, Separator, per_real_point
from ubss_core.signals.blocks import in_spans
from ubss_core.subspace import Subspace

EXPONENT = 0.8
MAX_ITERATIONS = 60
SETTLED = 1e-5  # the step, relative to the point's size, at which a point is left alone
SORTING_EVERY = 6  # iterations; sorting out the settled points costs as much as one
FLOOR = 1e-7  # keeps the weight of a vanished source finite


def prepare(problem: Problem) -> Separator:
    space = Subspace.of(problem.mixing)

    def solve(points: Array) -> Array:
        sources = space.pseudo_inverse @ points
        size = np.abs(sources).max(axis=0)
        moving = np.flatnonzero(size)
        current = sources[:, moving] / size[moving]
        for iteration in range(1, MAX_ITERATIONS + 1):
            weights = np.maximum(np.abs(current), FLOOR) ** (EXPONENT - 2)
            step = newton_step(space.nullspace, weights * current, weights)
            current += step
            if iteration % SORTING_EVERY == 0:
                sources[:, moving] = current * size[moving]
                unsettled = np.abs(step).max(axis=0) > SETTLED
                moving, current = moving[unsettled], current.compress(unsettled, axis=1)
                if not len(moving):
                    break
        return sources

    return per_real_point(problem, lambda points: in_spans(solve, points, 2 * problem.mixing.shape[1]))

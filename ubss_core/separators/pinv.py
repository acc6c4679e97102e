"""The minimum l2 norm: z = 0, so each estimate is a fixed blend of the channels (2009, eq. 3)."""

import numpy as np

from ubss_core.separators.base import Problem, Separator


def prepare(problem: Problem) -> Separator:
    pseudo_inverse = np.linalg.pinv(problem.mixing)
    return Separator(lambda mixtures, progress: pseudo_inverse @ mixtures)

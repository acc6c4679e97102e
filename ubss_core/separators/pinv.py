"""The minimum l2 norm: z = 0, so each estimate is a fixed blend of the channels (2009, eq. 3)."""

from functools import partial

import numpy as np

from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.per_bin import per_bin


def prepare(problem: Problem) -> Separator:
    if problem.room:
        return per_bin(problem, lambda matrix: partial(np.matmul, np.linalg.pinv(matrix)))
    pseudo_inverse = np.linalg.pinv(problem.mixing)
    return Separator(lambda mixtures, progress: pseudo_inverse @ mixtures)

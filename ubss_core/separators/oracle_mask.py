"""The ideal binary mask: each point goes to the source that is truly loudest there. Not a blind method."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room import oracles


def prepare(problem: Problem) -> Separator:
    if problem.room:
        return oracles.mask(problem)
    transform, norms = problem.transform, np.linalg.norm(problem.mixing, axis=0)[:, None]
    onto_columns = problem.mixing.T / norms**2

    def apply(mixtures: Array, progress: Progress, references: Array) -> Array:
        loudest = np.abs(transform.forward(norms * references)).argmax(axis=0)
        mask = loudest == np.arange(len(references))[:, None, None]
        return transform.inverse(mask * transform.forward(onto_columns @ mixtures), mixtures.shape[1])

    return Separator(apply)

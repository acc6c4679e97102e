"""`oracle-wiener`: the Wiener filter with each source's true power as its variance, and the true noise."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room import oracles
from ubss_core.separators.wiener.filter import posterior_mean, power
from ubss_core.separators.wiener.noise import HARMLESS


def prepare(problem: Problem) -> Separator:
    if problem.room:
        return oracles.wiener(problem)
    transform = problem.transform

    def apply(mixtures: Array, progress: Progress, references: Array) -> Array:
        heard, noise = transform.forward(mixtures), None
        unexplained = transform.forward(mixtures - problem.mixing @ references)
        if power(unexplained).sum() > HARMLESS * power(heard).sum():
            noise = (
                np.einsum("aft,bft->abf", unexplained, unexplained.conj()).real[..., None] / heard.shape[2]
            )
        sources = posterior_mean(problem.mixing, power(transform.forward(references)), heard, noise)
        return transform.inverse(sources, mixtures.shape[1])

    return Separator(apply)

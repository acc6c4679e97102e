"""`oracle-wiener`: the Wiener filter with each source's true power as its variance."""

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room import oracles
from ubss_core.separators.wiener.filter import posterior_mean, power


def prepare(problem: Problem) -> Separator:
    if problem.room:
        return oracles.wiener(problem)
    transform = problem.transform

    def apply(mixtures: Array, progress: Progress, references: Array) -> Array:
        sources = posterior_mean(
            problem.mixing, power(transform.forward(references)), transform.forward(mixtures)
        )
        return transform.inverse(sources, mixtures.shape[1])

    return Separator(apply)

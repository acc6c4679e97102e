"""`oracle-wiener`: the Wiener filter with each source's true power as its variance."""

from ubss_core.kinds import Array
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.posterior import WienerFilter, power


def prepare(problem: Problem) -> Separator:
    transform = problem.transform

    def apply(mixtures: Array, references: Array) -> Array:
        wiener = WienerFilter.of(problem.mixing, power(transform.forward(references)))
        return transform.inverse(wiener.mean(transform.forward(mixtures)), mixtures.shape[1])

    return Separator(apply)

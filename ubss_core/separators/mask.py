"""The TF-disjoint baseline (Yilmaz & Rickard, 2004): each point belongs to the column nearest in angle."""

from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.projection import nearest_subspace


def prepare(problem: Problem) -> Separator:
    return nearest_subspace(problem, n_active=1)

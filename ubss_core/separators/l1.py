"""The minimum l1 norm (2006, eq. 8). It lies on a basis, so trying every basis is exact."""

from functools import partial

from ubss_core.separators.base import Problem, Separator, per_point, per_real_point
from ubss_core.separators.room.per_bin import per_bin
from ubss_core.subspace import sparsest


def prepare(problem: Problem, *, modulus: bool = False) -> Separator:
    """`modulus` picks one basis for each complex coefficient, not one for each of its two parts."""
    if problem.room:  # a complex matrix ties the two parts together
        return per_bin(problem, lambda matrix: partial(sparsest, mixing=matrix))
    mixing = problem.mixing
    if modulus:
        return per_point(problem, lambda x: sparsest(x.reshape(len(x), -1), mixing).reshape(-1, *x.shape[1:]))
    return per_real_point(problem, lambda points: sparsest(points, mixing))

"""The papers' separators under delays: each bin is an instantaneous mixture with its own complex matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import forward, inverse
from ubss_core.signals.stft import Stft

# In a bin where the columns are nearly parallel, a weak axis may hold mostly echoes. Inverting along it would
# magnify them, so if it is much louder than the columns could make it, it is left to the residual.
WEAK_AXIS, NO_AXIS = 0.1, 1e-3  # shares of the strongest
ECHO_MARGIN = 3  # in power

Solve = Callable[[Array], Array]  # complex points (rank, frames) -> sources (M, frames)


@dataclass(frozen=True)
class Bin:
    matrix: Array  # (m, M) complex, with unit columns
    axes: Array  # (rank, m) orthonormal rows, onto which it has full row rank

    @property
    def reduced(self) -> Array:
        return self.axes @ self.matrix


def bins_of(problem: Problem, stft: Stft, *, inverting: bool = True) -> list[Bin]:
    assert problem.room is not None
    matrices = problem.room.matrices(stft.frequencies(problem.sample_rate or PAPER_RATE))
    matrices = matrices / np.linalg.norm(matrices, axis=1, keepdims=True)
    left, strengths, _ = np.linalg.svd(matrices, full_matrices=False)
    axes, strengths = left.conj().mT, strengths / strengths[:, :1]
    kept = strengths > NO_AXIS
    if inverting:
        powers = np.sum(np.abs(axes @ forward(stft, problem.mixtures)) ** 2, axis=2)
        kept &= (strengths >= WEAK_AXIS) | (powers <= ECHO_MARGIN * strengths**2 * powers[:, :1])
    return [Bin(matrix, rows[useful]) for matrix, rows, useful in zip(matrices, axes, kept, strict=True)]


def per_bin(
    problem: Problem, solver_for: Callable[[Array], Solve], model: Any = None, *, inverting: bool = True
) -> Separator:
    """A separator from `solver_for`, which is given each bin's matrix (rank, M). A mask isn't `inverting`."""
    stft = problem.transform
    assert isinstance(stft, Stft)
    bins = bins_of(problem, stft, inverting=inverting)
    solvers = [solver_for(each.reduced) for each in bins]

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        coefficients = forward(stft, mixtures)
        images = np.empty((len(bins), problem.mixing.shape[1], *coefficients.shape[1:]), np.complex64)
        for index, (each, solve) in enumerate(zip(bins, solvers, strict=True)):
            images[index] = each.matrix.T[..., None] * solve(each.axes @ coefficients[index])[:, None]
            progress((index + 1) / len(bins))
        return inverse(stft, images, mixtures.shape[1])

    return Separator(apply, model)

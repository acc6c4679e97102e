"""What a separator is: a module with `prepare(problem: Problem, *, options...) -> Separator`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.signals.blocks import spans
from ubss_core.signals.stft import Transform, solve_real
from ubss_core.spatial.models import RoomModel

POINTS_A_TICK = 1 << 14


@dataclass(frozen=True)
class Problem:
    """Checked and well scaled: no dead or repeated channel, and if panned, no more channels than sources."""

    mixtures: Array  # (m, n) at unit RMS, to fit on: all of a short recording, or pieces of a long one
    mixing: Array  # (m, M) of full row rank, M >= m; its columns have an RMS norm of 1 but may differ
    transform: Transform
    sample_rate: int | None = None
    level: float = 1.0  # sources in the caller's units = level × sources here
    seed: int = 0
    progress: Progress = no_progress  # of the fit
    room: RoomModel | None = None  # for microphones. `mixing` then says only how many sources there are.


@dataclass(frozen=True)
class Separator:
    """`apply(mixtures, progress)` maps a stretch of mixtures (m, k), float64, to its sources (M, k).

    For microphones it gives their images instead, (M, m, k). An oracle's `apply` also takes the truth about
    that stretch, in the same shape, as `references`.
    """

    apply: Callable[..., Array]
    model: Any = None  # whatever was learned, for pages and reports


def per_point(problem: Problem, solve: Callable[[Array], Array], model: Any = None) -> Separator:
    """A separator from `solve`, which maps coefficients (m, bins, frames) to (M, bins, frames)."""

    def apply(mixtures: Array, progress: Progress = no_progress) -> Array:
        coefficients = problem.transform.forward(mixtures)
        _, n_bins, n_frames = coefficients.shape
        solved = np.empty((problem.mixing.shape[1], n_bins, n_frames), coefficients.dtype)
        for frames in spans(n_frames, max(POINTS_A_TICK // n_bins, 1)):
            solved[..., frames] = solve(coefficients[..., frames])
            progress(frames.stop / n_frames)
        return problem.transform.inverse(solved, mixtures.shape[1])

    return Separator(apply, model)


def per_real_point(problem: Problem, solve: Callable[[Array], Array], model: Any = None) -> Separator:
    """A separator from `solve`, real (m, points) -> (M, points), with real and imaginary parts apart."""
    return per_point(problem, lambda coefficients: solve_real(solve, coefficients), model)

"""Each method beside what a Python user would otherwise run: the l1 problem by scipy.optimize.linprog."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median
from timeit import repeat

import numpy as np
import soxr
from scipy import optimize, sparse

import ubss_core as ubss
from ubss_core.base.arrays import Array
from ubss_core.methods import giving_a_matrix, taking_a_matrix
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import CLIP_RATE, SETS
from ubss_core.signals.directions import random_matrix
from ubss_core.signals.stft import solve_real

BLIND = tuple(taking_a_matrix(has_truth=False))
ESTIMATORS = tuple(name for name in giving_a_matrix() if name != "fastica")  # it needs a channel a source
POINTS_A_CALL = 500


def make_scene(n_channels: int, n_sources: int, seconds: float, rate: int) -> tuple[Array, Array]:
    """Mixtures (m, n) of voices, then instruments, and their matrix."""
    rng = np.random.default_rng(0)
    matrix = (
        EQ_29
        if (n_channels, n_sources) == (3, 4)
        else random_matrix(n_channels, n_sources, rng, min_degrees=15)
    )
    clips = ubss.load_sources([*SETS["speech"], *SETS["instruments"]][:n_sources])
    mixtures = soxr.resample((matrix @ clips).T.astype(np.float32), CLIP_RATE, rate)
    return np.resize(mixtures, (round(seconds * rate), n_channels)).T, matrix


def linprog(mixtures: Array, matrix: Array) -> Array:
    """Every real and imaginary coefficient of a 1024-sample STFT, at unit norm, 500 points a call."""
    n_sources, stft = matrix.shape[1], ubss.Stft(1024, 512)

    def solve(points: Array) -> Array:
        norms = np.maximum(np.linalg.norm(points, axis=0), 1e-30)
        solved = []
        for start in range(0, len(norms), POINTS_A_CALL):
            targets = (points[:, start : start + POINTS_A_CALL] / norms[start : start + POINTS_A_CALL]).T
            system = sparse.kron(sparse.eye(len(targets)), np.hstack([matrix, -matrix]), format="csc")
            parts = optimize.linprog(
                np.ones(system.shape[1]), A_eq=system, b_eq=targets.ravel(), method="highs-ds"
            ).x
            solved.append(np.subtract(*parts.reshape(-1, 2, n_sources).transpose(1, 2, 0)))
        return np.concatenate(solved, axis=1) * norms

    return stft.inverse(solve_real(solve, stft.forward(mixtures.astype(float))), mixtures.shape[1])


def call_for(name: str, mixtures: Array, rate: int, n_sources: int) -> Callable[[], object]:
    """A separator's whole blind call, or an estimator's."""
    return partial(
        ubss.separate if name in BLIND else ubss.estimate_mixing, mixtures, rate, n_sources, method=name
    )


def rows(names: Sequence[str]) -> Iterator[list[str]]:
    """10 s, 16 kHz, 3 × 4; the median of five warm calls."""
    yield ["Method", "Seconds", "Times faster"]
    mixtures, matrix = make_scene(3, 4, 10, CLIP_RATE)
    peer = min(repeat(partial(linprog, mixtures, matrix), number=1, repeat=2))
    yield ["linprog, given the matrix", f"{peer:.2f}", "1"]
    for name in names:
        seconds = median(repeat(call_for(name, mixtures.astype(float), CLIP_RATE, 4), number=1, repeat=6)[1:])
        yield [f"`{name}`", f"{seconds:.3f}", f"{peer / seconds:.1f}"]

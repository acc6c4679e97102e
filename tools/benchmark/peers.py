"""What a Python user would otherwise run. Each gives signals back, as ubss does."""

import numpy as np
from pyroomacoustics import bss
from scipy import optimize, sparse

import ubss_core as ubss
from ubss_core.base.arrays import Array
from ubss_core.signals.stft import solve_real

POINTS_A_CALL = 500
ROOM_STFT = ubss.Stft(2048, 512)
CACGMM_ITERATIONS = 50


def linprog(mixtures: Array, matrix: Array) -> Array:
    """The l1 problem for every real and imaginary coefficient of a 1024-sample STFT, at unit norm."""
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


def ssspy(mixtures: Array, n_sources: int) -> Array:
    """Its cACGMM, otherwise with its defaults."""
    from ssspy.bss.cacgmm import CACGMM  # in the "benchmark" extra

    method = CACGMM(n_sources=n_sources, rng=np.random.default_rng(0))
    found = method(ROOM_STFT.forward(mixtures.astype(float)), n_iter=CACGMM_ITERATIONS)
    return ROOM_STFT.inverse(found, mixtures.shape[1])


def pyroomacoustics(mixtures: Array, n_sources: int) -> Array:
    """Its FastMNMF2, which allows more sources than microphones, with its defaults."""
    found = bss.fastmnmf2(ROOM_STFT.forward(mixtures.astype(float)).T, n_sources)
    return ROOM_STFT.inverse(found.T, mixtures.shape[1])

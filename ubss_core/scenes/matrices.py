"""Mixing matrices: the papers' own, and random ones."""

import numpy as np

from ubss_core.directions import closest_pair, unit_columns
from ubss_core.errors import InputError
from ubss_core.kinds import Array

EQ_29 = np.array(
    [
        [0.6547, 0.6516, 0.8830, -0.5571],
        [0.3780, -0.5923, 0.3532, 0.7428],
        [-0.6547, 0.4739, 0.3091, 0.3714],
    ]
)
TABLE_1_DEGREES = {
    3: (45, 90, 135),
    4: (30, 60, 120, 150),
    5: (30, 60, 90, 120, 150),
    6: (0, 30, 60, 90, 120, 150),
}


def table_1(n_sources: int) -> Array:
    """The 2006 paper's matrix (2, M) for 3 to 6 sources."""
    turns = np.radians(TABLE_1_DEGREES[n_sources])
    return np.array([np.cos(turns), np.sin(turns)]).round(12) + 0.0  # exact zeros, none of them negative


def random_matrix(
    n_channels: int,
    n_sources: int,
    rng: np.random.Generator,
    *,
    max_condition: float = 5.0,
    min_degrees: float = 0.0,
) -> Array:
    """Random unit columns (m, M), drawn until they are well conditioned and far enough apart."""
    for attempt in range(20_000):
        matrix = rng.standard_normal((n_channels, n_sources))
        if attempt > 200:  # near-square matrices are rarely well conditioned, so even out their axes
            left, strengths, right = np.linalg.svd(matrix, full_matrices=False)
            matrix = left * strengths**0.3 @ right
        matrix = unit_columns(matrix)
        if closest_pair(matrix)[2] >= min_degrees and np.linalg.cond(matrix) < max_condition:
            return matrix
    raise InputError(
        f"No {n_channels} × {n_sources} matrix was found with columns {min_degrees:g}° apart. Allow less.",
        "matrix",
    )

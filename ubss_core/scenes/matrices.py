"""Mixing matrices: the papers' own, and random ones."""

import numpy as np

from ubss_core.base.arrays import Array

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

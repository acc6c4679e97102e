"""K-means, by SciPy."""

import warnings
from math import ceil

import numpy as np

from ubss_core.base.arrays import Array

RESTARTS, ROUNDS = 20, 15  # enough to find the best classes that a full search does
TRIAL_POINTS = 4000  # the restarts run on about this many, and only the winner on all
SETTLED = 1e-6  # a smaller change in the mean distance ends the winner's run


def kmeans(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Which of `count` classes each of the points (d, N) falls in, as a 0/1 matrix (count, N)."""
    from scipy.cluster import vq  # slow to import, so it waits until it is needed

    rows = np.ascontiguousarray(points.T, float)
    trial = rows[:: ceil(len(rows) / TRIAL_POINTS)]
    distinct = min(count, len(np.unique(trial.round(6), axis=0)))  # any further class stays empty
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of an empty class, which loses
        starts = [vq.kmeans2(trial, distinct, ROUNDS, minit="++", rng=rng)[0] for _ in range(RESTARTS)]
    best = min(starts, key=lambda centres: np.sum(vq.vq(trial, centres)[1] ** 2))
    labels = vq.vq(rows, vq.kmeans(rows, best, thresh=SETTLED)[0])[0]
    return np.eye(count)[labels].T

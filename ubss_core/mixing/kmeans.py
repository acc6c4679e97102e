"""K-means, by scikit-learn."""

from math import ceil

import numpy as np
from threadpoolctl import threadpool_limits

from ubss_core.base.arrays import Array

RESTARTS = 10
TRIAL_POINTS = 4000  # the restarts run on about this many, and only the winner on all


def kmeans(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Which of `count` classes each of the points (d, N) falls in, as a 0/1 matrix (count, N)."""
    from sklearn.cluster import KMeans  # about a second, so it waits until it is needed

    rows = points.T.astype(float)
    trial = rows[:: ceil(len(rows) / TRIAL_POINTS)]
    distinct = min(count, len(np.unique(trial.round(6), axis=0)))  # any further class stays empty
    with threadpool_limits(1, "openmp"):  # its threads stall on a busy machine, as BLAS's do
        best = KMeans(distinct, n_init=RESTARTS, random_state=int(rng.integers(2**31))).fit(trial)
        labels = KMeans(distinct, init=best.cluster_centers_).fit_predict(rows)
    return np.eye(count)[labels].T

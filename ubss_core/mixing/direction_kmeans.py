"""After Aïssa-El-Bey et al. (2007): the columns are the centroids of K-means on loud points' directions.

They take each point's phase from the first channel. That splits a source which is faint there in two,
so the phase comes from the strongest channel here, and classes are lines, with no sign.
"""

import numpy as np

from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.kmeans import kmeans
from ubss_core.mixing.peaks import completed, flatness_warnings
from ubss_core.mixing.points import loud_points, phase_free


def estimate(observation: Observation) -> MixingEstimate:
    rng, count = np.random.default_rng(observation.seed), observation.n_sources or 1
    directions = phase_free(loud_points(observation, rng))
    m = len(directions)
    lines = (directions[:, None] * directions).reshape(m * m, -1)  # u·uᵀ is the same for u and −u
    sums = kmeans(lines, count, rng) @ lines.T
    columns = completed(np.linalg.eigh(sums.reshape(count, m, m))[1][..., -1].T, count, rng)
    return MixingEstimate(columns, flatness_warnings(columns, directions))

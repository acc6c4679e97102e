"""After Yilmaz & Rickard (2004): each source makes a peak in a weighted histogram of channel ratios.

Theirs is for two channels and has an axis for delay, which is zero here. For any number of channels
the ratios are those of the unit vector X/|X|, an angle in stereo, so that no channel divides the others.
"""

import numpy as np

from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.peaks import completed, flatness_warnings
from ubss_core.mixing.points import energy, loud_points, phase_free
from ubss_core.signals.directions import angles, unit_columns

BIN_DEGREES, SMOOTHING_DEGREES = 1.0, 2.0
MAX_BINS = 2000  # the fullest ones; the rest can't hold a peak


def estimate(observation: Observation) -> MixingEstimate:
    rng, count = np.random.default_rng(observation.seed), observation.n_sources or 1
    points = loud_points(observation, rng)
    directions, weights = phase_free(points), np.sqrt(energy(points))
    digits = np.rint(directions / np.radians(BIN_DEGREES)).astype(int)
    bins = np.unique(128 ** np.arange(len(digits)) @ digits, return_inverse=True)[1]
    sums = np.array([np.bincount(bins, weights * row) for row in directions])
    totals = np.bincount(bins, weights)
    fullest = np.argsort(-totals, kind="stable")[:MAX_BINS]
    centres, totals = unit_columns(sums[:, fullest]).astype(np.float32), totals[fullest]
    apart = angles(centres, centres)
    heights = np.exp(-np.minimum((apart / SMOOTHING_DEGREES) ** 2 / 2, 50)) @ totals
    # They pick the peaks by eye. Here a peak must be both high and far from any higher bin.
    gaps = np.where(heights > heights[:, None], apart, 90).min(axis=1)
    tops = np.argsort(-heights * np.clip(gaps - SMOOTHING_DEGREES, 0, 15) ** 2, kind="stable")[:count]
    columns = centres[:, tops].astype(float)
    for _ in range(3):  # their maximum-likelihood step: a weighted mean of the points under each peak
        cosines = columns.T @ directions
        under = np.abs(cosines) > np.cos(np.radians(SMOOTHING_DEGREES))
        columns = unit_columns(directions @ (under * weights * cosines).T)
    columns = completed(columns, count, rng)
    return MixingEstimate(columns, flatness_warnings(columns, directions))

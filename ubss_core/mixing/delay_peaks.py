"""Candidates for the sources' delays: peaks in the density of the onsets' votes."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.mixing.onsets import Onsets
from ubss_core.mixing.points import largest, require_points
from ubss_core.signals.directions import unit_columns

# Each vote is a Gaussian bump. Votes scatter more as the microphones part, so it widens with their spread.
NARROWEST, WIDEST, WIDTH_SHARE = 2e-6, 2e-5, 0.01  # seconds, seconds, and a share of the spread
SEEDS = 800  # votes at which the density is first measured
CANDIDATES = 14  # of those climb to a peak: well over the most sources that there can be
CLIMBING_STEPS = 5  # by then a peak has stopped moving
VALLEY_WIDTHS = np.array([1.5, 2.5, 4, 7, 12, 25])  # how far from a peak its valley is sought
PATCH_SECONDS = 0.1  # the votes of one onset are not independent
# The log odds that a peak is a source: a weight for each of `evidence`'s columns, then a constant. They are a
# logistic regression on simulated rooms: python -m tools.training.count_delays
ODDS = np.array([1.02, 5.07, 2.04, -1.0, 0.09, 1.57])


@dataclass(frozen=True)
class DelayPeaks:
    """Every candidate, the likeliest first."""

    onsets: Onsets
    delays: Array  # (channels, K) seconds
    gains: Array  # (channels, K) unit columns, from the onsets under each
    support: Array  # (K, N) each onset's vote for each
    evidence: Array  # (K, 5)

    @property
    def log_odds(self) -> Array:
        return self.evidence @ ODDS[:-1] + ODDS[-1]


def find_peaks(onsets: Onsets, rng: np.random.Generator) -> DelayPeaks:
    votes, weights = onsets.delays[1:], onsets.weights
    require_points(int(np.count_nonzero(weights)), 1)
    low, high = np.quantile(votes, [0.1, 0.9], axis=1, weights=weights**2, method="inverted_cdf")
    width = min(NARROWEST + WIDTH_SHARE * np.max(high - low), WIDEST)
    votes = (votes / width).astype(np.float32)

    def bumps(at: Array) -> Array:
        """Each vote's weighted bump at (channels − 1, k): (k, N)."""
        return np.exp(-np.minimum(_squared_gaps(at, votes) / 2, 30)) * weights.astype(np.float32)

    seeds = votes[:, largest(weights / (1 - rng.random(len(weights))), SEEDS)]
    heights = np.concatenate([bumps(some).sum(axis=1) for some in np.array_split(seeds, 16, axis=1)])
    modes = _apart(seeds, heights)[:, :CANDIDATES]
    for _ in range(CLIMBING_STEPS):  # mean shift
        under = bumps(modes)
        modes = votes @ under.T / under.sum(axis=1)
    modes = _apart(modes, bumps(modes).sum(axis=1))

    under = bumps(modes)
    prominences, gaps = under.sum(axis=1), np.full(modes.shape[1], np.inf)
    for index in range(1, modes.shape[1]):
        mode, higher = modes[:, [index]], modes[:, :index]
        distances = np.sqrt(_squared_gaps(mode, higher))[0]
        shares = np.minimum(VALLEY_WIDTHS / distances[:, None], 0.7)
        paths = mode[..., None] + shares * (higher - mode)[..., None]
        valleys = bumps(paths.reshape(len(modes), -1)).sum(axis=1).reshape(shares.shape).min(axis=1)
        prominences[index] -= valleys.max()
        gaps[index] = distances.min() * width

    nearness = np.exp(
        -np.minimum(_squared_gaps(modes, votes) / (2 * 1.5**2), 30)
    )  # a little wider than a bump
    coherence, significance, weight = (
        _best(nearness * values, onsets.seconds)
        for values in (onsets.coherence, onsets.significance, weights)
    )
    # A source's peak is prominent, has some very clean onsets, and is not the shoulder of another.
    columns = [np.maximum(prominences / prominences[0], 1e-4), coherence, significance, weight / weight.max()]
    evidence = np.log([*columns, np.minimum(gaps * 1000, 2)]).T
    powers = (onsets.powers / onsets.powers.sum(axis=0).clip(1e-20)) @ under.T + 1e-9
    delays = np.vstack([np.zeros(len(under)), modes * width])
    gains = unit_columns(np.sqrt(powers)) * onsets.polarities[:, None]
    order = np.argsort(-(evidence @ ODDS[:-1]), kind="stable")
    return DelayPeaks(onsets, delays[:, order], gains[:, order], under[order], evidence[order])


def _squared_gaps(first: Array, second: Array) -> Array:
    """Between each column of (d, j) and each of (d, k), as a mean over the rows: (j, k)."""
    return np.mean((first[:, :, None] - second[:, None]) ** 2, axis=0)


def _apart(points: Array, heights: Array) -> Array:
    """Those of (d, k) that have no higher point within a bump's width, the highest first."""
    points = points[:, np.argsort(-heights, kind="stable")]
    shadowed = np.tril(_squared_gaps(points, points) < 1.5**2, -1).any(axis=1)
    return points[:, ~shadowed]


def _best(values: Array, seconds: Array) -> Array:
    """The mean of the few largest of (K, N), no two from one patch. Ten seconds give three."""
    starts = np.unique((seconds / PATCH_SECONDS).astype(int), return_index=True)[1]
    count = max(round(np.sqrt(np.ptp(seconds))), 1)
    return np.sort(np.maximum.reduceat(values, starts, axis=1))[:, -count:].mean(axis=1) + 1e-9

"""K-means, restarted. SciPy's ranks restarts by another measure, and scikit-learn is slow to import."""

import numpy as np

from ubss_core.kinds import Array

RESTARTS, MAX_ROUNDS = 10, 50
TRIAL_POINTS = 4000  # the restarts run on about this many, and only the winner on all


def kmeans(points: Array, count: int, rng: np.random.Generator) -> Array:
    """Which of `count` classes each of the points (d, N) falls in, as a 0/1 matrix (count, N)."""
    points = points.astype(float)
    trial = np.ascontiguousarray(points[:, :: -(-points.shape[1] // TRIAL_POINTS)])
    starts = [_settled(trial, _spread_out(trial, count, rng)) for _ in range(RESTARTS)]
    best = min(starts, key=lambda centres: _distances(trial, centres).min(axis=0).sum())
    return _members(points, _settled(points, best))


def _distances(points: Array, centres: Array) -> Array:
    """Squared, less each point's own squared length: (k, N)."""
    return np.sum(centres**2, axis=0)[:, None] - 2 * centres.T @ points


def _members(points: Array, centres: Array) -> Array:
    return (_distances(points, centres).argmin(axis=0) == np.arange(centres.shape[1])[:, None]).astype(float)


def _spread_out(points: Array, count: int, rng: np.random.Generator) -> Array:
    """The k-means++ start, (d, count)."""
    chosen, gaps = [], np.full(points.shape[1], 1e100)
    for _ in range(count):
        chosen.append(rng.choice(len(gaps), p=gaps / gaps.sum()))
        gaps = np.minimum(gaps, np.sum((points - points[:, chosen[-1], None]) ** 2, axis=0) + 1e-100)
    return points[:, chosen]


def _settled(points: Array, centres: Array) -> Array:
    for _ in range(MAX_ROUNDS):
        members = _members(points, centres)
        sizes = members.sum(axis=1)
        before, centres = centres, np.where(sizes > 0, points @ members.T / np.maximum(sizes, 1), centres)
        if np.abs(centres - before).max() < 1e-4:
            break
    return centres

"""A second opinion on doubtful columns, from the points at which two sources sound.

Such a point, X = aⱼ Sⱼ + aₖ Sₖ, lies in the plane of its two columns. With three channels or more that is a
real constraint, and a source that never sounds alone still leaves its planes. So a set of columns can be
judged by how near each loud point lies to the nearest of their planes.
"""

from itertools import combinations

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.mixing.points import at_most, phase_free
from ubss_core.signals.directions import angles, unit_columns

# Chosen on other matrices than the papers' experiments use.
POINTS = 6000  # with a quarter as many, chance moves right columns
CANDIDATES = 150  # of those points lend their directions as first guesses
NEARBY, TRIES = (0.08, 0.03, 0.01), 30  # radians around the best guess, and the random tries at each
ROUNDS = 3
FLOOR = 3e-4  # a squared distance: within 1° of a plane, a point is in it
# A column stays unless one this far away lowers the cost by this much. Right columns of six voices can gain
# up to 0.036 by moving a few degrees, since three sources often sound at once.
GAIN, MOVED_DEGREES = 0.04, 2
WHITENING_STEPS = 5
LOADING = 3e-3  # keeps points that all lie in one plane from being whitened without bound


def mended(columns: Array, points: Array, rng: np.random.Generator, n_sure: int = 0) -> Array:
    """Unit columns (m, M), of which any is replaced if another direction clearly suits the points (m, N).

    The first `n_sure` are only nudged: a sure peak may be a blend of two close columns, but is never far off.
    """
    points = points[:, at_most(points.shape[1], POINTS, rng)]
    whitener = _whitener(points)
    points, white = _unit(whitener @ points).astype(np.complex64), unit_columns(whitener @ columns)
    candidates, columns = phase_free(points[:, at_most(points.shape[1], CANDIDATES, rng)]), columns.copy()
    for _ in range(ROUNDS):
        moved = False
        for index in reversed(range(columns.shape[1])):  # the least sure first
            judge = _Judge(np.delete(white, index, axis=1), points)
            present = white[:, [index]]
            best = present if index < n_sure else judge.best_of(candidates)
            for spread in NEARBY:
                around = best + spread * rng.standard_normal((len(best), TRIES))
                best = judge.best_of(np.hstack([best, unit_columns(around)]))
            gain = judge.costs(present)[0] - judge.costs(best)[0]
            if gain > GAIN and angles(present, best).item() > MOVED_DEGREES:
                white[:, [index]], moved = best, True
                columns[:, [index]] = unit_columns(np.linalg.solve(whitener, best))
        if not moved:
            break
    return columns


def _unit(points: Array) -> Array:
    return points / np.linalg.norm(points, axis=0)


def _whitener(points: Array) -> Array:
    """(m, m), after which the points' directions spread evenly (Tyler's fixed point).

    In a flat cloud every point is near any plane that lies along it, whether a source is there or not.
    """
    whitener = np.eye(len(points))
    for _ in range(WHITENING_STEPS):
        unit = _unit(whitener @ points)
        powers, axes = np.linalg.eigh((unit @ unit.conj().T).real / unit.shape[1])
        whitener = (axes / np.sqrt(powers + LOADING)).T @ whitener
    return whitener / np.abs(whitener).max()


class _Judge:
    """Scores directions as the one column that is missing from `others` (m, M − 1)."""

    def __init__(self, others: Array, points: Array) -> None:
        self.others, self.real, self.imaginary = (
            others.astype(np.float32),
            points.real.copy(),
            points.imag.copy(),
        )
        self.by_others = np.zeros(points.shape[1], np.float32)
        for first, second in combinations(self.others.T, 2):
            self.by_others = np.maximum(self.by_others, self._shares(first, second[:, None])[0])

    def costs(self, directions: Array) -> Array:
        """The mean log of each point's squared distance to its nearest plane, for directions (m, k): (k,)."""
        shares = self.by_others
        for other in self.others.T:
            shares = np.maximum(shares, self._shares(other, directions.astype(np.float32)))
        return np.log(1 + FLOOR - shares).mean(axis=1)

    def best_of(self, directions: Array) -> Array:
        return directions[:, [self.costs(directions).argmin()]]

    def _shares(self, column: Array, partners: Array) -> Array:
        """The share of each point's energy in the plane of a column (m,) and each partner (m, k): (k, N)."""
        across = unit_columns(partners - np.outer(column, column @ partners))
        real, imaginary = self.real, self.imaginary
        along = (column @ real) ** 2 + (column @ imaginary) ** 2
        return np.minimum(along + (across.T @ real) ** 2 + (across.T @ imaginary) ** 2, 1)

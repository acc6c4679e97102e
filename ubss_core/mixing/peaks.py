"""Columns as peaks in the density of voted directions, each with a measure of how sure it is.

A peak is sure when it stands several standard errors above the valley between it and every higher peak.
That test has no scale of its own, so it treats a quiet or brief source like a loud one, and it rejects
the shoulders of a strong peak however tall they are.

A vote with direction d, spread σ and weight w adds this bump to the density at a unit vector u:

    b(u) = w (σ² / (σ² + sin²θ))²,    where cos θ = uᵀd

Votes from one patch of the TF plane are not independent. So with r_p the rise b(peak) − b(valley) summed
over patch p, a peak's sureness is Σ r_p / √(Σ r_p²): the whole rise over its standard error.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing.points import Votes
from ubss_core.signals.directions import angles, filled_from, unit_columns

MAX_VOTES = 6000  # searched at a time; all of them sharpen the peaks afterwards
SEEDS = 256  # votes at which the density is first measured
CANDIDATES = 20  # of those climb to a mode: well over the most sources that there can be
CLIMBING_STEPS, SHARPENING_STEPS = 10, 8  # by then a mode has stopped moving
FINEST = np.radians(0.5)  # no vote is drawn narrower than this while searching, or each would be a peak
DISTINCT_DEGREES = 1.5  # nearer peaks are one source: three times the finest bump
SPREAD_CUTS = (0.015, 0.05, np.inf)  # radians: clean points, nearly clean ones, and all
SURE = 2.4  # standard errors; chance reaches this about once in a hundred tries
# Shares of the way to a higher peak at which the valley is sought, densest where a narrow peak ends.
STEPS = np.array([0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8], np.float32)
SPARE_DIRECTIONS = 256  # random ones, of which a column that no vote supports takes the emptiest


@dataclass(frozen=True)
class Peaks:
    """Surest first."""

    directions: Array  # (m, M) unit columns
    sureness: Array  # (M,) standard errors above the surroundings; 0 for a column that no vote supports
    widths: Array  # (M,) degrees: how vague the votes under each peak are

    @classmethod
    def padded(
        cls, directions: Array, sureness: Array, widths: Array, count: int, rng: np.random.Generator
    ) -> "Peaks":
        """Made up to `count` distinct columns."""
        sureness, widths = (np.pad(values, (0, count - len(values))) for values in (sureness, widths))
        return cls(completed(directions, count, rng), sureness, widths)

    def __getitem__(self, chosen: Array) -> "Peaks":
        return Peaks(self.directions[:, chosen], self.sureness[chosen], self.widths[chosen])

    @property
    def doubtful(self) -> int:
        return int(np.sum(self.sureness < SURE))


def find_peaks(votes: Votes, n_sources: int | None, rng: np.random.Generator) -> Peaks:
    """Exactly `n_sources` distinct directions, or with None all the sure ones, and at least one."""
    return surest(ranked_modes(votes, rng), votes, n_sources, rng)


def surest(modes: Peaks, votes: Votes, n_sources: int | None, rng: np.random.Generator) -> Peaks:
    """As `find_peaks`, among these modes of the votes."""
    count = n_sources or int(np.clip(np.sum(modes.sureness >= SURE), 1, limits.MAX_SOURCES))
    found = modes[np.arange(np.clip(np.sum(modes.sureness > 0), 1, count))]
    return Peaks.padded(_sharpened(found.directions, votes), found.sureness, found.widths, count, rng)


def ranked_modes(votes: Votes, rng: np.random.Generator) -> Peaks:
    """All the distinct modes.

    The few sharp votes of a faint source drown among the vague votes of loud ones, while in noise there
    are only vague votes. So the search is made among the sharpest votes, then among more, then among all.
    """
    searches, searched = [], 0
    for cut in SPREAD_CUTS:
        subset = votes[votes.spreads < cut]
        if len(subset) > searched:
            density, searched = _Density(subset.thinned(max(MAX_VOTES, len(subset) // 8), rng)), len(subset)
            modes = density.modes(rng)
            searches.append((modes, density.sureness(modes), density.reach(modes)))
    modes, sureness, reach = (np.concatenate(parts, axis=-1) for parts in zip(*searches, strict=True))
    same = angles(modes, modes) < np.maximum(np.maximum.outer(reach, reach), DISTINCT_DEGREES)
    kept: list[int] = []
    # Sure modes go first, the sharpest first, so that a blur of two close peaks gives way to them.
    for index in np.lexsort((np.where(sureness >= SURE, reach, -sureness), sureness < SURE)):
        twins = [other for other in kept if same[index, other]]
        if twins:
            sureness[twins[0]] = max(sureness[twins[0]], sureness[index])
        else:
            kept.append(index)
    kept.sort(key=lambda index: -sureness[index])
    return Peaks(modes, sureness, reach)[np.array(kept)]


def completed(columns: Array, count: int, rng: np.random.Generator) -> Array:
    """Columns (m, k) less any repeated one, then made up to (m, count) with directions far from them all."""
    columns = unit_columns(columns[:, columns.any(axis=0)])
    columns = columns[:, ~np.tril(angles(columns, columns) < DISTINCT_DEGREES / 3, -1).any(axis=1)]
    while columns.shape[1] < count:
        spare = unit_columns(rng.standard_normal((len(columns), SPARE_DIRECTIONS)))
        columns = filled_from(spare, columns, columns.shape[1] + 1)
    return columns


def flatness_warnings(columns: Array, directions: Array) -> tuple[str, ...]:
    """For estimators with no test of their own: do the points' directions (m, N) crowd round each column?"""
    apart = angles(columns, directions)
    # In stereo, an even scatter puts a third of the points within 9° inside 3°. A peak puts clearly more.
    flat = np.sum(apart < 3, axis=1) < 0.42 * np.sum(apart < 9, axis=1) + 3
    doubtful = np.sum(flat | np.tril(angles(columns, columns) < 5, -1).any(axis=1))
    if not doubtful:
        return ()
    return (
        f"The points show no peak of their own at {doubtful} of the {len(flat)} columns, so the matrix "
        "may be wrong. Check the number of sources, or use local-pca.",
    )


class _Density:
    """A sum of one bump for each vote, as wide as the vote's spread and as tall as its weight."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes[np.argsort(votes.patches, kind="stable")]
        self.directions = self.votes.directions.astype(np.float32)
        self.widths = (self.votes.spreads**2 + FINEST**2).astype(np.float32)  # squared
        self.weights = (self.votes.weights / self.votes.weights.max()).astype(np.float32)
        self.patch_starts = np.unique(self.votes.patches, return_index=True)[1]

    def bumps(self, at: Array) -> Array:
        """Each vote's bump, of height 1, at the unit columns (m, k): (k, N)."""
        values = at.T @ self.directions
        np.square(values, out=values)
        np.subtract(1 + self.widths, values, out=values)
        np.divide(self.widths, values, out=values)
        return np.square(values, out=values)

    def modes(self, rng: np.random.Generator) -> Array:
        """Distinct local maxima (m, k), highest first."""
        seeds = self.votes.thinned(SEEDS, rng).directions.astype(np.float32)
        heights = self.bumps(seeds) @ self.weights
        seeds, heights = seeds[:, (order := np.argsort(-heights, kind="stable"))], heights[order]
        # Density peaks (Rodriguez & Laio): high, and far from anything higher.
        # The root of the height lets a low peak compete.
        gaps = np.where(np.tri(len(heights), k=-1, dtype=bool), angles(seeds, seeds), 90).min(axis=1)
        modes = seeds[:, np.argsort(-gaps * heights**0.3, kind="stable")[:CANDIDATES]]
        for _ in range(CLIMBING_STEPS):  # mean shift: the votes' mean, weighted by the bumps' slopes
            bumps = self.bumps(modes)
            pull = bumps * np.sqrt(bumps) * (self.weights / self.widths) * (modes.T @ self.directions)
            modes = unit_columns(self.directions @ pull.T)
        modes = modes[:, np.argsort(-self.bumps(modes) @ self.weights, kind="stable")]
        return modes[:, ~np.tril(angles(modes, modes) < DISTINCT_DEGREES, -1).any(axis=1)]

    def reach(self, modes: Array) -> Array:
        """The typical width in degrees of the bumps under each mode (m, k): (k,)."""
        shares = self.bumps(modes) * self.weights
        return np.degrees(np.sqrt(shares @ self.widths / shares.sum(axis=1)))

    def sureness(self, modes: Array) -> Array:
        """For modes (m, k), highest first: the least rise over the valley to a higher peak, (k,)."""
        sureness = np.zeros(modes.shape[1])
        for index, top in enumerate(self.bumps(modes)):
            mode, higher = modes[:, index, None, None], modes[:, (sureness >= SURE / 2), None]
            rises = top[None]
            if higher.size:
                higher = higher * np.where(np.sum(higher * mode, axis=0) < 0, -1, 1).astype(np.float32)
                paths = unit_columns((mode + STEPS * (higher - mode)).reshape(len(modes), -1))
                along = self.bumps(paths).reshape(-1, len(STEPS), len(top))
                rises = top - along[np.arange(len(along)), (along @ self.weights).argmin(axis=1)]
            by_patch = np.add.reduceat(rises * self.weights, self.patch_starts, axis=1).astype(float)
            sureness[index] = np.min(by_patch.sum(axis=1) / (np.linalg.norm(by_patch, axis=1) + 1e-30))
        return sureness


def _sharpened(peaks: Array, votes: Votes) -> Array:
    """Peaks (m, k) moved to the principal axis of their own votes, trusting the narrow and near ones most."""
    nearest, peaks = np.abs(peaks.T @ votes.directions).argmax(axis=0), peaks.astype(float)
    for index in np.unique(nearest):
        own = votes[np.flatnonzero(nearest == index)]
        directions, widths = own.directions.astype(float), own.spreads.astype(float) ** 2 + (FINEST / 4) ** 2
        weights = own.weights * widths * np.sqrt(widths)
        for _ in range(SHARPENING_STEPS):
            cosines = peaks[:, index] @ directions
            misses = widths + np.maximum(1 - cosines**2, 0)
            axis = directions @ (weights * cosines / (misses * misses**2))  # eq. 10, turned to one sign
            peaks[:, index] = axis / np.linalg.norm(axis)
    return peaks

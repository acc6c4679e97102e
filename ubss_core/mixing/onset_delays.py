"""`onset-delays`: each source's delays are a peak in the onsets' votes, and clear peaks are counted."""

from dataclasses import dataclass, replace

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing import local_pca
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.onsets import Onsets, find_onsets
from ubss_core.mixing.points import largest, require_points
from ubss_core.signals.directions import unit_columns
from ubss_core.spatial.delayed import Delayed

DEAD = 0.02  # of the loudest channel's RMS; a fainter channel's phase is its own hiss
# Each vote is a Gaussian bump. Votes scatter more as the microphones part, so it widens with their spread.
NARROWEST, WIDEST, WIDTH_SHARE = 2e-6, 2e-5, 0.01  # seconds, seconds, and a share of the spread
SEEDS, CANDIDATES, CLIMBING_STEPS = 800, 14, 5
VALLEY_WIDTHS = np.array([1.5, 2.5, 4, 7, 12, 25])  # how far from a peak its valley is sought
PATCH_SECONDS = 0.1  # the votes of one onset are not independent
# The log odds that a peak is a source: a weight for each of `evidence`'s columns, then a constant. They are a
# logistic regression on simulated rooms: python -m tools.training.counting
ODDS = np.array([1.07, 5.38, 1.82, -1.09, 0.12, 2.11])
CLOSE_CALL = 1.0  # log odds within which the count could go either way


@dataclass(frozen=True)
class DelayPeaks:
    """Every candidate, the likeliest first."""

    onsets: Onsets
    delays: Array  # (channels, K) seconds
    powers: Array  # (channels, K) of the onsets under each
    evidence: Array  # (K, 5)

    @property
    def log_odds(self) -> Array:
        return self.evidence @ ODDS[:-1] + ODDS[-1]


def estimate(observation: Observation) -> MixingEstimate:
    """With `n_sources=None` it counts the sources. It chooses its own window."""
    levels = observation.mixtures[:, :: observation.mixtures.shape[1] // 100_000 + 1].std(axis=1, dtype=float)
    loudest_first = np.argsort(-levels, kind="stable").tolist()
    live = loudest_first[: max(np.count_nonzero(levels > DEAD * levels.max()), 2)]
    peaks = find_peaks(find_onsets(observation, live), np.random.default_rng(observation.seed))
    counted = int(np.clip(np.sum(peaks.log_odds > 0), 1, limits.MAX_SOURCES))
    if counted == 1 and observation.n_sources != 1 and (by_level := _by_level(observation, peaks)):
        return by_level

    count = observation.n_sources or counted
    gains = np.full((len(levels), count), DEAD) * levels[:, None] / levels.max()
    delays = np.zeros(gains.shape)
    found = min(count, peaks.delays.shape[1])
    gains[live] = 1
    gains[live, :found] = np.sqrt(peaks.powers[:, :found] / peaks.powers[0, :found])
    delays[live] = _made_up(peaks.delays[:, :found], count)
    delays -= delays[0]
    order = np.argsort(-delays[-1], kind="stable")  # from the first microphone's side to the last one's
    model = Delayed(unit_columns(gains[:, order]), delays[:, order])
    return MixingEstimate(model, _warnings(peaks.log_odds, observation.n_sources, count), peaks)


def find_peaks(onsets: Onsets, rng: np.random.Generator) -> DelayPeaks:
    votes, weights = onsets.delays[1:], onsets.weights
    require_points(np.count_nonzero(weights), 1)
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
    peaks = DelayPeaks(onsets, np.vstack([np.zeros(len(under)), modes * width]), powers, evidence)
    order = np.argsort(-peaks.log_odds, kind="stable")
    return DelayPeaks(onsets, peaks.delays[:, order], powers[:, order], evidence[order])


def _squared_gaps(first: Array, second: Array) -> Array:
    """Between each column of (d, j) and each of (d, k), as a mean over the rows: (j, k)."""
    return sum((a[:, None] - b) ** 2 for a, b in zip(first, second, strict=True)) / np.float32(len(first))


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


def _made_up(delays: Array, count: int) -> Array:
    """Delays (channels, k) with more beyond the latest, if there are fewer than `count`."""
    extra = WIDEST * np.outer(np.arange(len(delays)), np.arange(1, count - delays.shape[1] + 1))
    return np.hstack([delays, delays.max(axis=1, keepdims=True) + extra])


def _by_level(observation: Observation, peaks: DelayPeaks) -> MixingEstimate | None:
    """Crossed microphones give all sources one delay, and tell them apart by level."""
    if np.abs(peaks.delays[:, 0]).max() > WIDEST:
        return None
    found = local_pca.estimate(observation)
    return replace(found, mixing=Delayed(found.mixing, np.zeros(found.mixing.shape)))


def _warnings(log_odds: Array, given: int | None, count: int) -> tuple[str, ...]:
    if given:
        doubtful = given - int(np.sum(log_odds > -CLOSE_CALL))
        if doubtful <= 0:
            return ()
        return (
            f"No clear delay was found for {doubtful} of the {given} sources, so they may be poorly "
            "separated. There may be fewer sources, or two in one direction from the microphones.",
        )
    if count == 1:
        return (
            "Only one direction stands out, so one source was counted. If there are more, give their number.",
        )
    other = count + 1 if count < len(log_odds) and log_odds[count] > -CLOSE_CALL else count - 1
    if other > count or log_odds[count - 1] < CLOSE_CALL:
        return (f"{count} sources were counted, but there may be {other}. If so, give their number.",)
    return ()

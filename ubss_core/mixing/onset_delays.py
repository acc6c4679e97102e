"""`onset-delays`: each source's delays are a peak in the onsets' votes, and clear peaks are counted."""

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing import by_level, delay_audition
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.counting import Tally, overcount_doubts
from ubss_core.mixing.delay_peaks import WIDEST, find_peaks
from ubss_core.mixing.onsets import find_onsets
from ubss_core.signals.directions import unit_columns
from ubss_core.spatial.delayed import Delayed

DEAD = 0.02  # of the loudest channel's RMS; a fainter channel's phase is its own hiss
CLOSE_CALL = 1.5  # log odds within which the count could go either way


def estimate(observation: Observation) -> MixingEstimate:
    """With `n_sources=None` it counts the sources. It chooses its own window."""
    if observation.wide:  # its effects fake delays
        return by_level.estimate(observation)
    levels = observation.mixtures[:, :: observation.mixtures.shape[1] // 100_000 + 1].std(axis=1, dtype=float)
    loudest_first = np.argsort(-levels, kind="stable").tolist()
    live = loudest_first[: max(np.count_nonzero(levels > DEAD * levels.max()), 2)]
    peaks = find_peaks(find_onsets(observation, live), np.random.default_rng(observation.seed))
    log_odds, one_missing = delay_audition.auditioned(observation, live, peaks)
    tally = Tally.of(log_odds, CLOSE_CALL, one_missing=one_missing)
    counted = int(np.clip(tally.likeliest, 1, limits.MAX_SOURCES))
    count = observation.n_sources or counted
    chosen = np.argsort(-log_odds, kind="stable")[:count]
    if counted == 1 and observation.n_sources != 1 and np.abs(peaks.delays[:, chosen[0]]).max() < WIDEST:
        return by_level.estimate(observation)

    gains = np.outer(levels / np.linalg.norm(levels), np.ones(count))
    gains[live, : len(chosen)] = peaks.gains[:, chosen]
    delays = np.zeros(gains.shape)
    delays[live] = _made_up(peaks.delays[:, chosen], count)
    delays -= delays[0]
    order = np.argsort(-delays[-1], kind="stable")  # from the first microphone's side to the last one's
    model = Delayed(unit_columns(gains[:, order]), delays[:, order])
    warnings = (
        overcount_doubts("delay", count - tally.most, count) if observation.n_sources else tally.doubts()
    )
    return MixingEstimate(model, warnings, peaks)


def _made_up(delays: Array, count: int) -> Array:
    """Delays (channels, k) with more beyond the latest, if there are fewer than `count`."""
    extra = WIDEST * np.outer(np.arange(len(delays)), np.arange(1, count - delays.shape[1] + 1))
    return np.hstack([delays, delays.max(axis=1, keepdims=True) + extra])

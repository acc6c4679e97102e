"""`onset-delays`: each source's delays are a peak in the onsets' votes, and clear peaks are counted."""

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing import by_level, delay_audition
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.counting import count_doubts
from ubss_core.mixing.delay_peaks import WIDEST, find_peaks
from ubss_core.mixing.fit import check_fit
from ubss_core.mixing.onsets import find_onsets
from ubss_core.signals.directions import unit_columns
from ubss_core.spatial.delayed import Delayed

DEAD = 0.02  # of the loudest channel's RMS; a fainter channel's phase is its own hiss
BENEFIT_OF_DOUBT = 0.3  # log odds. Some sources make no peak at all, so even odds count too few.
CLOSE_CALL = 1.5  # log odds within which the count could go either way


def estimate(observation: Observation) -> MixingEstimate:
    """With `n_sources=None` it counts the sources. It chooses its own window."""
    if check_fit(observation.mixtures, observation.sample_rate).kind == "wide":  # its effects fake delays
        return by_level.estimate(observation)
    levels = observation.mixtures[:, :: observation.mixtures.shape[1] // 100_000 + 1].std(axis=1, dtype=float)
    loudest_first = np.argsort(-levels, kind="stable").tolist()
    live = loudest_first[: max(np.count_nonzero(levels > DEAD * levels.max()), 2)]
    peaks = find_peaks(find_onsets(observation, live), np.random.default_rng(observation.seed))
    log_odds = delay_audition.log_odds(observation, live, peaks) + BENEFIT_OF_DOUBT
    counted = int(np.clip(np.sum(log_odds > 0), 1, limits.MAX_SOURCES))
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
    return MixingEstimate(model, _warnings(np.sort(log_odds)[::-1], observation.n_sources, count), peaks)


def _made_up(delays: Array, count: int) -> Array:
    """Delays (channels, k) with more beyond the latest, if there are fewer than `count`."""
    extra = WIDEST * np.outer(np.arange(len(delays)), np.arange(1, count - delays.shape[1] + 1))
    return np.hstack([delays, delays.max(axis=1, keepdims=True) + extra])


def _warnings(log_odds: Array, given: int | None, count: int) -> tuple[str, ...]:
    if given:
        doubtful = given - int(np.sum(log_odds > -CLOSE_CALL))
        if doubtful <= 0:
            return ()
        return (
            f"No clear delay was found for {doubtful} of the {given} sources, so they may be poorly "
            "separated. There may be fewer sources, or two in one direction from the microphones.",
        )
    return count_doubts(count, log_odds, CLOSE_CALL)

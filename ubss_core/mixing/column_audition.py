"""Which peaks are sources? Each plausible one is tried in a quick separation, and so is the count."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression
from ubss_core.mixing.base import Observation
from ubss_core.mixing.column_evidence import Hearing, evidence
from ubss_core.mixing.counting import Tally, pooled
from ubss_core.mixing.peaks import SURE, Peaks
from ubss_core.mixing.points import Votes

ODDS, MISSING_ODDS = "column-odds", "missing-odds"  # fitted by python -m tools.training.count_columns
PLAUSIBLE, MOST_CONTENDERS = 0.2, 12  # standard errors; enough to notice that there are too many sources
SUSPICION = 1.0  # log odds against a peak that the votes alone don't bear out, such as one unison's
BLEND_DEGREES = 3.0  # how far noise moves a blend off its plane
BLEND_SUSPICION = 4.0  # log odds against such a peak
HOPELESS = -3.0  # log odds. Such a candidate only takes points away from the others.
HEARINGS = 3
CLOSE_CALL = 3.0  # log odds of 20 to 1: a needless warning costs less than a missing one
# The odds that a set lacks a source are a second opinion on the next candidate. It counts for half, since
# both read one separation, and it is raised because a set that really lacks one hides it better than most.
SECOND_OPINION, HIDDEN = 0.5, 1.0
LIKELY_MISSING = 0.5  # log odds above which one more source is named, even with no peak for it


@dataclass(frozen=True)
class Verdict:
    peaks: Peaks  # the contenders, likeliest first. Those with even odds or better are made sure.
    odds: Array  # (K,) each one's log odds of being a source
    one_missing: bool = False  # the sure ones' outputs seem to hold another source

    @property
    def plausible(self) -> int:
        return int(np.sum(self.odds > -CLOSE_CALL))

    def tally(self, count: int) -> Tally:
        """If `count` columns were kept in the end: the joint fit may add to the sure ones."""
        heard = Tally.of(self.odds, CLOSE_CALL, one_missing=self.one_missing)
        if count <= heard.likeliest:
            return heard
        # The added columns are in doubt unless the audition missed them too.
        vouched_for = count - heard.likeliest if self.one_missing else 0
        return Tally(count, heard.fewest + vouched_for, max(heard.most, count))


def contenders(modes: Peaks) -> Peaks:
    """The modes that are worth a hearing."""
    return modes[np.arange(np.clip(np.sum(modes.sureness > PLAUSIBLE), 1, MOST_CONTENDERS))]


def auditioned(modes: Peaks, votes: Votes, observation: Observation) -> Verdict:
    peaks = contenders(modes)
    if len(peaks.sureness) == 1:
        return Verdict(peaks, np.array([np.inf]))
    hearing = Hearing.of(observation, peaks, votes)
    odds = log_odds(hearing) - SUSPICION * (peaks.sureness < SURE) - BLEND_SUSPICION * _blends(peaks)
    one_missing = False
    if observation.n_sources is None:
        odds, one_missing = _with_neighbouring_counts(hearing, odds)
    sureness = np.where(odds > 0, peaks.sureness.clip(SURE), peaks.sureness.clip(max=SURE / 2))
    order = np.argsort(-odds, kind="stable")
    return Verdict(replace(peaks, sureness=sureness)[order], odds[order], one_missing)


def _with_neighbouring_counts(hearing: Hearing, odds: Array) -> tuple[Array, bool]:
    """The odds (K,) after the last one in and the first one out were judged by what is left without them.

    The second result says whether a source still seems to be missing.
    """
    order, count = np.argsort(-odds, kind="stable"), int(np.sum(odds > 0))

    @cache
    def missing_from_first(kept: int) -> float:
        """The log odds that the likeliest few leave a source out, whose sound their outputs must share."""
        measures = pooled(evidence(hearing, np.sort(order[:kept])))
        return float(load_regression(MISSING_ODDS).predict(measures))

    odds = odds.copy()
    for rank in (count - 1, count):
        if 2 <= rank < len(odds):  # one column alone separates nothing
            odds[order[rank]] += SECOND_OPINION * (missing_from_first(rank) + HIDDEN)
    count = int(np.sum(odds > 0))
    return odds, count >= 2 and missing_from_first(count) > LIKELY_MISSING


def _blends(peaks: Peaks) -> Array:
    """Which unsure peaks lie among the sure ones' blends, though a source had room to lie outside: (K,)."""
    sure = peaks.sureness >= SURE
    if not 1 < sure.sum() < len(peaks.directions):
        return np.zeros(len(sure), bool)
    inside = np.linalg.qr(peaks.directions[:, sure]).Q.T @ peaks.directions
    return ~sure & (np.linalg.norm(inside, axis=0) > np.cos(np.radians(BLEND_DEGREES)))


def log_odds(hearing: Hearing) -> Array:
    """That each of the peaks is a source, (K,). The hopeless leave, and the rest are heard again."""
    odds = np.zeros(len(hearing.peaks.sureness))
    staying = np.arange(len(odds))
    for _ in range(HEARINGS):
        odds[staying] = load_regression(ODDS).predict(evidence(hearing, staying))
        hopeful = staying[odds[staying] > min(HOPELESS, odds[staying].max() - 1)]
        if len(hopeful) in (1, len(staying)):
            break
        staying = hopeful
    return odds

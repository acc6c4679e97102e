"""The statistics of a test. Listeners, not single ratings, are the independent units."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from ubss_core.base.arrays import Array
from ubss_core.base.significance import holm
from ubss_core.listening.protocol import REFERENCE, RESERVED, Design, Response, finishers

RESAMPLES = 9999


@dataclass(frozen=True)
class Condition:
    """One stimulus, over the listeners' own means."""

    name: str
    scores: Array  # (listeners,)
    quartiles: tuple[float, float, float]
    interval: tuple[float, float] | None  # 95 % for the median; None with one listener


@dataclass(frozen=True)
class Comparison:
    better: str
    worse: str
    difference: float  # the mean, on the items where both were rated
    n_listeners: int
    p: float
    corrected_p: float


@dataclass(frozen=True)
class SdrPoint:
    excerpt: str
    system: str
    sdr: float
    median: float


@dataclass(frozen=True)
class MushraResults:
    conditions: tuple[Condition, ...]  # the reference, the systems from best to worst, the anchors
    comparisons: tuple[Comparison, ...]  # among the reference and the systems
    points: tuple[SdrPoint, ...]
    rank_correlation: float | None  # Spearman's, between SDR and the median rating


@dataclass(frozen=True)
class AbxScore:
    pair: tuple[int, str, str]
    pseudonym: str | None  # None for all listeners together
    correct: int
    trials: int
    interval: tuple[float, float]  # 95 % for the share correct, Clopper-Pearson
    p: float  # exact and one-sided, against guessing
    corrected_p: float


def quartiles(scores: ArrayLike) -> tuple[float, float, float]:
    """As in BS.1534-3: the medians of the lower half, the whole and the upper half.

    With an odd number of scores, the middle one belongs to both halves.
    """
    ordered = np.sort(scores)
    half = (len(ordered) + 1) // 2
    return float(np.median(ordered[:half])), float(np.median(ordered)), float(np.median(ordered[-half:]))


def analyse_mushra(design: Design, responses: Sequence[Response]) -> MushraResults:
    """`responses` passed the screening, and are on excerpts with the same systems. There must be some."""
    index = pd.MultiIndex.from_tuples([(r.listener, r.trial.excerpt) for r in responses])
    table = pd.DataFrame([r.ratings for r in responses], index.set_names(["listener", "excerpt"]))
    means = table.groupby("listener", sort=False).mean()
    systems = sorted(set(table) - set(RESERVED), key=lambda name: (-means[name].median(), name))
    anchors = [name for name in RESERVED if name in table and name != REFERENCE]
    medians = table.groupby("excerpt").median()
    points = tuple(
        SdrPoint(excerpt.name, system, sdr, float(medians.loc[i, system]))
        for i, excerpt in enumerate(design.excerpts)
        for system, sdr in excerpt.sdr.items()
        if i in medians.index
    )
    sdrs, ratings = [point.sdr for point in points], [point.median for point in points]
    varied = len(points) > 2 and len(set(sdrs)) > 1 and len(set(ratings)) > 1
    return MushraResults(
        tuple(_condition(name, means[name].dropna().to_numpy()) for name in [REFERENCE, *systems, *anchors]),
        _comparisons(table, [REFERENCE, *systems]),
        points,
        float(stats.spearmanr(sdrs, ratings).statistic) if varied else None,
    )


def _condition(name: str, scores: Array) -> Condition:
    interval = None
    if len(scores) > 1:
        found = stats.bootstrap((scores,), np.median, n_resamples=RESAMPLES, method="percentile", rng=0)
        interval = (float(found.confidence_interval.low), float(found.confidence_interval.high))
    return Condition(name, scores, quartiles(scores), interval)


def _comparisons(table: pd.DataFrame, names: list[str]) -> tuple[Comparison, ...]:
    pairs = list(combinations(names, 2))
    by_item = pd.DataFrame({i: table[a] - table[b] for i, (a, b) in enumerate(pairs)})
    differences = by_item.groupby("listener", sort=False).mean()
    differences = differences.loc[:, differences.count() > 1]
    if differences.empty:
        return ()
    # Swapping a listener's two scores flips the sign of their difference. A missing one, as 0, has no say.
    p_values = stats.permutation_test(
        (differences.fillna(0).to_numpy().T,),
        np.sum,
        permutation_type="samples",
        n_resamples=RESAMPLES,
        batch=500,
        axis=-1,
        rng=0,
    ).pvalue
    found = []
    for (i, column), p, corrected in zip(differences.items(), p_values, holm(p_values), strict=True):
        better, worse = pairs[i] if column.mean() >= 0 else pairs[i][::-1]
        found.append(Comparison(better, worse, abs(column.mean()), column.count(), p, corrected))
    return tuple(found)


def analyse_abx(design: Design, responses: Sequence[Response]) -> tuple[list[AbxScore], list[AbxScore]]:
    """The scores of all listeners together and of each alone, corrected for the number of pairs.

    So a listener's verdict doesn't depend on who else took part. Only those who finished count:
    stopping when ahead would void the test.
    """
    finished = finishers(design, responses)
    counted = [response for response in responses if response.listener in finished]
    by_listener = defaultdict(list)
    for response in counted:
        by_listener[response.pseudonym].append(response)
    alone = [score for name, own in by_listener.items() for score in _abx_scores(design, own, name)]
    return _abx_scores(design, counted, None), alone


def _abx_scores(design: Design, responses: list[Response], pseudonym: str | None) -> list[AbxScore]:
    """One for each pair."""
    pairs = {(excerpt, frozenset((a, b))): (excerpt, a, b) for excerpt, a, b in design.pairs}
    outcomes = defaultdict(list)
    for response in responses:
        outcomes[pairs[response.trial.excerpt, frozenset(response.trial.sounds)]].append(response.correct)
    counts = [(pair, sum(hits), len(hits)) for pair, hits in sorted(outcomes.items())]
    p_values = [
        stats.binomtest(correct, trials, alternative="greater").pvalue for _, correct, trials in counts
    ]
    scores = []
    for (pair, correct, trials), p, corrected in zip(counts, p_values, holm(p_values), strict=True):
        interval = tuple(stats.binomtest(correct, trials).proportion_ci())
        scores.append(AbxScore(pair, pseudonym, correct, trials, interval, p, corrected))
    return scores

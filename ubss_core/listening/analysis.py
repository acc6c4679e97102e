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
from ubss_core.listening.protocol import REFERENCE, RESERVED, Design, Response, finishers

RESAMPLES = 9999
ALPHA = 0.05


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


def holm(p_values: ArrayLike) -> Array:
    """Holm's step-down correction, (tests,) -> (tests,). It holds the chance of any false finding."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)


def analyse_mushra(design: Design, responses: Sequence[Response]) -> MushraResults:
    """`responses` are those that passed the screening; there must be some."""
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
    lower, median, upper = stats.quantile(scores, [0.25, 0.5, 0.75]).tolist()
    interval = None
    if len(scores) > 1:
        found = stats.bootstrap((scores,), np.median, n_resamples=RESAMPLES, method="percentile", rng=0)
        interval = (float(found.confidence_interval.low), float(found.confidence_interval.high))
    return Condition(name, scores, (lower, median, upper), interval)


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
    """The scores of all listeners together and of each alone, each list corrected as one family.

    Only those who finished count: stopping when ahead would void the test.
    """
    finished = finishers(design, responses)
    pairs = {(excerpt, frozenset(names)): (excerpt, *names) for excerpt, *names in design.pairs}
    together, alone = defaultdict(list), defaultdict(list)
    for response in responses:
        if response.listener in finished:
            pair = pairs[response.trial.excerpt, frozenset(response.trial.sounds)]
            together[pair, None].append(response.correct)
            alone[pair, response.pseudonym].append(response.correct)
    return _binomial(together), _binomial(alone)


def _binomial(outcomes: dict) -> list[AbxScore]:
    groups = sorted(outcomes.items(), key=lambda group: group[0][0])
    p_values = [stats.binomtest(sum(hits), len(hits), alternative="greater").pvalue for _, hits in groups]
    return [
        AbxScore(
            pair,
            pseudonym,
            sum(hits),
            len(hits),
            tuple(stats.binomtest(sum(hits), len(hits)).proportion_ci()),
            p,
            corrected,
        )
        for ((pair, pseudonym), hits), p, corrected in zip(groups, p_values, holm(p_values), strict=True)
    ]

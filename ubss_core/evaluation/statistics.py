"""Means and paired tests. A case is the independent unit, as its sources stand or fall together."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ubss_core.base.significance import holm
from ubss_core.evaluation.systems import YARDSTICKS
from ubss_core.image_criteria import CRITERIA
from ubss_core.plots.spread import margin

ALIKE_DB = 1e-6  # differences below this are arithmetic's own
COMPARISON_COLUMNS = ["better", "worse", "cases", "difference", "margin", "p", "corrected_p"]


def case_means(scores: pd.DataFrame) -> pd.DataFrame:
    """Each criterion's mean over the sources, by method and case."""
    return scores.groupby(["method", "case"], sort=False)[list(CRITERIA)].mean()


def summarise(scores: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """By method, the best first: cases, each criterion's mean and half its 95 % interval, and the time."""
    by_method = case_means(scores).groupby("method", sort=False)
    summary = by_method.size().to_frame("cases")
    for name in CRITERIA:
        summary[name] = by_method[name].mean()
        summary[f"{name}_margin"] = margin(by_method[name].count(), by_method[name].sem())
    pace = (runs["seconds"] / runs["audio_seconds"]).groupby(runs["method"])
    summary["seconds"] = runs.groupby("method")["seconds"].median()
    summary["real_time_factor"] = pace.median()
    # A mean over fewer cases can't be ranked among the others: the hardest may be the ones that are missing.
    places = summary.assign(yardstick=summary.index.isin(YARDSTICKS))
    return summary.loc[
        places.sort_values(["yardstick", "cases", "sdr"], ascending=[True, False, False]).index
    ]


def compare(scores: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """Two-sided paired t-tests of the SDR, each on the cases that both methods finished."""
    sdr, rows = case_means(scores)["sdr"].unstack("method"), []
    for first, second in combinations(methods, 2):
        differences = (sdr[first] - sdr[second]).dropna()
        if len(differences) < 2 or (first in YARDSTICKS and second in YARDSTICKS):
            continue
        mean, error = differences.mean(), differences.sem()
        t = abs(mean) / max(error, ALIKE_DB) if abs(mean) > ALIKE_DB else 0
        better, worse = (first, second) if mean >= 0 else (second, first)
        p = 2 * stdtr(len(differences) - 1, -t)
        rows.append([better, worse, len(differences), abs(mean), margin(len(differences), error), p, np.nan])
    table = pd.DataFrame(rows, columns=COMPARISON_COLUMNS)
    return table.assign(corrected_p=holm(table["p"]))

"""Verdicts on the papers' claims. The rules are the same for every experiment."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ubss_core.plots.spread import margin

Verdict = Literal["reproduced", "exceeded", "not reproduced"]

TOLERANCE = 0.25
RULES = (
    f"A lead in dB is reproduced if ours is within {TOLERANCE:.0%} of the paper's, and exceeded beyond that; "
    "a lead given as “more than” must be reached in full. We judge by the lower of the mean and the median, "
    "so that a few exact recoveries can't carry a claim. Orderings are judged on means, as in the papers. "
    "± and error bars are 95% intervals of the mean over trials."
)


@dataclass(frozen=True)
class Claim:
    paper: str  # what the paper's text says, in our words
    ours: str
    verdict: Verdict


def holds(paper: str, ours: str, true: object, *, beyond: object = False) -> Claim:
    verdict: Verdict = "exceeded" if beyond else "reproduced" if true else "not reproduced"
    return Claim(_typeset(paper), _typeset(ours), verdict)


def lead(paper: str, gains: pd.Series, claimed_db: float, *, at_least: bool = False, note: str = "") -> Claim:
    """A claimed lead against ours in each trial."""
    share = min(gains.mean(), gains.median()) / claimed_db
    spread = f" ± {margin(len(gains), gains.sem()):.1f}" if len(gains) > 1 else ""
    ours = f"{gains.mean():+z.1f}{spread} dB (median {gains.median():+z.1f}){note}"
    return holds(paper, ours, share >= (1 if at_least else 1 - TOLERANCE), beyond=share > 1 + TOLERANCE)


def by_method(table: pd.DataFrame, value: str, *keys: str) -> pd.DataFrame:
    """A column for each method, and a row for each combination of `keys`, averaged over all else."""
    return table.pivot_table(value, list(keys), "method", sort=False)


def listed(values: Iterable[float], shape: str = ".1f") -> str:
    return ", ".join(f"{value:{shape}}" for value in values)


def _typeset(text: str) -> str:
    """With true minus signs, and 2e-04 as 2e−4."""
    return re.sub(r"-(?=\d)", "−", re.sub(r"(?<=\de[-+])0", "", text))

"""What one of the papers' experiments is, and what running it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ubss_core.base.arrays import Array
from ubss_core.experiments.claims import Claim
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.experiments.orders import column_order
from ubss_core.plots.figures import Figure
from ubss_core.scenes.matrices import EQ_29

Row = dict[str, Any]


@dataclass(frozen=True)
class Exhibit:
    """One trial's signals, to draw or to hear."""

    names: tuple[str, ...]  # of the sources
    sources: Array  # (M, n)
    mixtures: Array  # (m, n)
    estimates: dict[str, Array] = field(default_factory=dict)  # by method, (M, n), matched to the sources
    sample_rate: int | None = None  # None for signals that aren't sound


@dataclass(frozen=True)
class Measurement:
    rows: list[Row]
    exhibit: Exhibit | None = None  # kept only from each condition's first trial


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str  # the paper's claim, as a question, since the answer may be no
    protocol: str
    differences: str  # where we had to choose, and where our audio is not theirs
    trial: Callable[..., Measurement]  # (an order of eq. 29's columns, rng, *condition); module-level
    judge: Callable[[pd.DataFrame], list[Claim]]
    draw: Callable[[pd.DataFrame, dict[Any, Exhibit]], list[Figure]]
    trials: int
    quick_trials: int
    varies: str = ""  # the table's column for the conditions, if there are several
    conditions: Sequence[Any] = (None,)
    quick_conditions: Sequence[Any] = ()  # none means all
    cause: str = ""  # why the full run fails a claim; docs/papers.md has the evidence

    def cases(self, quick: bool) -> list[tuple[Any, int]]:
        """Each (condition, trial number). The quick form's are among the full form's."""
        conditions = (quick and self.quick_conditions) or self.conditions
        return [(c, n) for c in conditions for n in range(self.quick_trials if quick else self.trials)]

    def notes(self, full_claims: Sequence[Claim]) -> dict[str, str]:
        """What to read beside a full run's verdicts, by heading."""
        notes = {"Set-up": self.protocol, "Where ours differs": self.differences}
        if self.cause and any(claim.verdict == "not reproduced" for claim in full_claims):
            notes["Why a claim fails in the full run"] = self.cause
        return notes

    def run(self, condition: Any, number: int, seed: int) -> Measurement:
        """A trial's draws depend only on its number and the seed, so conditions are compared in pairs."""
        rng = np.random.default_rng([seed, number])
        label = {self.varies: condition} if self.varies else {}
        done = self.trial(column_order(EQ_29.shape[1], number, seed), rng, *label.values())
        return Measurement(
            [label | {"trial": number} | row for row in done.rows], None if number else done.exhibit
        )


@dataclass(frozen=True)
class Reproduction:
    experiment: Experiment
    quick: bool
    table: pd.DataFrame  # one row a measurement
    claims: list[Claim]
    figures: list[Figure]
    exhibits: dict[Any, Exhibit]  # by condition

    @property
    def full_claims(self) -> list[Claim] | None:
        """For a quick form, the same claims as the full run judged them. A few trials can mislead."""
        return recorded_claims()[self.experiment.name] if self.quick else None

    @property
    def notes(self) -> dict[str, str]:
        """What to read beside the verdicts, by heading."""
        return self.experiment.notes(self.full_claims or self.claims)

    @property
    def extent(self) -> str:
        """How much was run, in words."""
        done, full = self.table["trial"].nunique(), self.experiment.trials
        return f"Quick form: {done} of {full} trials" if self.quick else f"Full run: {done} trials"


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))

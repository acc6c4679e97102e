"""Why is a result bad? With the truth at hand, each stage in turn is replaced by its true value."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.methods import (
    BEST_MIXING_METHOD,
    BEST_ROOM_MIXING_METHOD,
    BEST_ROOM_SEPARATOR,
    BEST_SEPARATOR,
    MIXING_METHODS,
    SEPARATORS,
)
from ubss_core.metrics import sdr_of_images
from ubss_core.pipeline import separate
from ubss_core.plugins.naming import resolve
from ubss_core.separation import Separation
from ubss_core.spatial.full_rank import FullRank
from ubss_core.spatial.projecting import directions_of

CAUSES = ("count", "spatial model", "noise", "separator")
PERFECT_DB = 40.0  # a source's score is capped here, since nobody hears the difference beyond it
WORTHWHILE_DB = 0.5
SAME_GAIN_DB = 1.0  # a change that needs no truth is preferred, if it gains nearly as much
EXACT = 1e-8  # of the mixtures' energy: less than this is rounding, not noise
ORACLE_WINDOW_MS = 64  # about its best
MOST_RUNS = 9  # for the progress bar


@dataclass(frozen=True)
class Change:
    """One change, which was tried."""

    kind: str  # "count", "methods", "estimator", "separator", "true model" or "noise"
    advice: str
    gain: float  # dB
    arguments: Mapping[str, Any]  # for `separate`, in place of yours; none for noise


@dataclass(frozen=True)
class Diagnosis:
    """Scores are mean image SDRs in dB. `sdr` plus the `losses` is the `ceiling`."""

    baseline: float  # doing nothing: an even split of the recording
    sdr: float
    losses: Mapping[str, float]  # for each of CAUSES, in that order
    ceiling: float  # everything true, and the better of the separator and the Wiener oracle
    change: Change | None  # the one that helps most, if any does

    def __str__(self) -> str:
        losses = ", ".join(f"{cause} {loss:.1f}" for cause, loss in self.losses.items())
        advice = (
            f"{self.change.advice} That gains {self.change.gain:.1f} dB."
            if self.change
            else "No one change helps."
        )
        return (
            f"{self.sdr:.1f} dB, between {self.baseline:.1f} for doing nothing and {self.ceiling:.1f} at "
            f"best. Lost, in dB: {losses}. {advice}"
        )


@dataclass(frozen=True)
class _Truth:
    images: Array  # (M, m, n)
    references: Array  # as an oracle takes them
    model: Any  # as `separate` takes it

    @classmethod
    def of(cls, references: Any, mixing: Any, mixtures: Array, sample_rate: int | None) -> "_Truth":
        if len(references) and np.ndim(references[0]) == 2:
            images = np.array([as_signals(image, "references", "channels") for image in references], float)
            if images.shape[1:] != mixtures.shape or not sample_rate:
                raise InputError(
                    f"Give the sample rate, and true images shaped like the mixtures, {mixtures.shape}.",
                    "references",
                )
            # Images from a pan pot have one real direction each, and a matrix describes them best.
            directions = directions_of(images)
            references = np.einsum("ji,ijn->in", directions, images)
            energies = np.sum(images**2, axis=(1, 2))
            if np.any(energies - np.sum(references**2, axis=1) > EXACT * energies):
                return cls(images, images, FullRank.of(images, sample_rate) if mixing is None else mixing)
            mixing = directions
        sources = as_signals(references, "references", "sources").astype(float)
        if sources.shape[1] != mixtures.shape[1]:
            raise InputError(
                f"The true sources must be as long as the mixtures, {mixtures.shape[1]} samples.",
                "references",
            )
        matrix = np.linalg.lstsq(sources.T, mixtures.T)[0].T if mixing is None else np.asarray(mixing, float)
        return cls(matrix.T[:, :, None] * sources[:, None], sources, matrix)

    def sdr(self, images: Array) -> float:
        return float(np.nanmean(sdr_of_images(self.images, images).clip(max=PERFECT_DB)))


def diagnose(
    mixtures: ArrayLike,
    sample_rate: int | None,
    references: ArrayLike,
    *,
    true_mixing: Any = None,
    result: Separation | None = None,
    progress: Progress = no_progress,
    **arguments: Any,
) -> Diagnosis:
    """Split the loss of `separate(mixtures, sample_rate, **arguments)` among its causes.

    references: the true sources (M, n), or their images (M, m, n).
    true_mixing: their matrix or spatial model, if you have it. Otherwise it is measured from them.
    result: that call's result, if you have it. Up to eight more separations are run.
    """
    heard = as_signals(mixtures, "mixtures", "channels")
    truth = _Truth.of(references, true_mixing, heard, sample_rate)
    trials = _Trials(heard, sample_rate, truth, arguments, progress)
    result = result or trials.run({})
    count, sdr = len(truth.images), truth.sdr(result.images)

    # Each step keeps the earlier ones, and one that doesn't help or doesn't apply loses nothing.
    counted = {"n_sources": count} if len(result.parts) != count else {}
    separator = resolve(SEPARATORS, arguments["method"]) if arguments.get("method") else None
    finds_own_model = separator is not None and separator.finds_mixing
    modelled: dict[str, Any] = (
        counted if finds_own_model else {"n_sources": count, "mixing": truth.model, "mixing_method": None}
    )
    if (
        not finds_own_model
        and separator
        and truth.references.ndim == 3
        and FullRank.kind not in separator.models
    ):
        modelled |= {"method": BEST_ROOM_SEPARATOR}  # it is the matrix that is wrong, and this takes none
    trials.known[trials.key({}, False)] = sdr
    scores = [sdr, trials.sdr(counted), trials.sdr(modelled), trials.sdr(modelled, clean=True)]
    oracle = separate(
        trials.clean, sample_rate, mixing=truth.model, method="oracle-wiener", references=truth.references,
        domain=arguments.get("domain", "stft"), window_ms=ORACLE_WINDOW_MS, inspect=False,
    )  # fmt: skip
    steps = np.maximum.accumulate([*scores, truth.sdr(oracle.images)]).tolist()
    losses = {cause: after - before for cause, (before, after) in zip(CAUSES, pairwise(steps), strict=True)}
    baseline = truth.sdr(np.repeat(heard[None] / count, count, axis=0))
    return Diagnosis(baseline, sdr, losses, steps[-1], _best_change(trials, result, sdr, counted, modelled))


class _Trials:
    """Separations with some arguments changed. Each is run once."""

    def __init__(
        self,
        mixtures: Array,
        sample_rate: int | None,
        truth: _Truth,
        arguments: dict[str, Any],
        progress: Progress,
    ):
        self.mixtures, self.sample_rate, self.truth = mixtures, sample_rate, truth
        self.arguments, self.progress = arguments, progress
        self.clean = truth.images.sum(axis=0)
        self.noisy = np.sum((mixtures - self.clean) ** 2) > EXACT * np.sum(self.clean**2)
        self.known: dict[Any, float] = {}

    def key(self, changes: dict[str, Any], clean: bool) -> Any:
        named = {name: value if name != "mixing" else value is None for name, value in changes.items()}
        return frozenset(named.items()), clean and self.noisy

    def run(self, changes: dict[str, Any], clean: bool = False) -> Separation:
        arguments = self.arguments | changes
        # A method that is replaced takes its options with it.
        for role, table in (("method", SEPARATORS), ("mixing_method", MIXING_METHODS)):
            if role in changes and self.arguments.get(role):
                for option in resolve(table, self.arguments[role]).keywords:
                    arguments.pop(option, None)
        done = min(len(self.known), MOST_RUNS - 1)
        within = part_of(self.progress, done / MOST_RUNS, (done + 1) / MOST_RUNS)
        mixtures = self.clean if clean else self.mixtures
        return separate(
            mixtures, self.sample_rate, references=self.truth.references, progress=within, **arguments
        )

    def sdr(self, changes: dict[str, Any], clean: bool = False) -> float:
        """Minus infinity if the changes are refused, such as a room's model for a pan-pot method."""
        if (key := self.key(changes, clean)) not in self.known:
            try:
                self.known[key] = self.truth.sdr(self.run(changes, clean).images)
            except InputError:
                self.known[key] = -np.inf
        return self.known[key]


def _best_change(
    trials: _Trials, result: Separation, sdr: float, counted: dict[str, Any], modelled: dict[str, Any]
) -> Change | None:
    domain, count = trials.arguments.get("domain", "stft"), len(trials.truth.images)
    in_room = trials.truth.references.ndim == 3
    estimator = BEST_ROOM_MIXING_METHOD if in_room else BEST_MIXING_METHOD
    separator = BEST_ROOM_SEPARATOR if in_room else BEST_SEPARATOR[domain]
    new_estimator, new_separator = {"mixing_method": estimator, "mixing": None}, {"method": separator}
    other_estimator = result.estimate is not None and result.estimate.method != estimator

    def tried(kind: str, advice: str, changes: dict[str, Any], clean: bool = False) -> Change:
        return Change(kind, advice, trials.sdr(changes, clean) - sdr, changes)

    blind = [tried("count", f"Give the number of sources, {count}.", counted)]
    if other_estimator:
        blind.append(tried("estimator", f"Estimate the mixing with {estimator}.", new_estimator))
    if result.method != separator:
        blind.append(tried("separator", f"Separate with {separator}.", new_separator))
    if other_estimator and blind[-1].gain == -np.inf:  # they work only together
        blind.append(tried("methods", f"Use {estimator} and {separator}.", new_estimator | new_separator))
    informed = [tried("noise", "Record with less noise.", {}, clean=True)]
    if "mixing" in modelled and "method" not in modelled:
        informed.append(
            tried("true model", f"Use the true {'spatial model' if in_room else 'matrix'}.", modelled)
        )

    best, best_informed = (max(changes, key=lambda change: change.gain) for changes in (blind, informed))
    if best.gain < max(best_informed.gain - SAME_GAIN_DB, WORTHWHILE_DB):
        best = best_informed
    return best if best.gain >= WORTHWHILE_DB else None

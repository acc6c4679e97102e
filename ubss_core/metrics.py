"""Scores. A blind method can't know the sources' order, sign or scale, so those are matched first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.signals.blocks import spans
from ubss_core.signals.directions import unit_columns

CEILING_DB = 150.0  # exact recovery would score infinity
BSS_EVAL_TAPS = 512
BSS_EVAL_VALUES = 1 << 23


@dataclass(frozen=True)
class Scores:
    """One entry a reference, in the references' order. A silent reference scores NaN."""

    order: Array  # (M,) the estimate matched to each reference, or -1 if none was left for it
    matched: Array  # (M, n) those estimates, at their references' sign and scale
    sir: float  # dB, over all sources (2009, eq. 28)
    source_sir: Array  # (M,) dB, the same for each source alone


@dataclass(frozen=True)
class BssEval:
    """BSS Eval in dB, each (M,) in the references' order; NaN where either signal is silent."""

    sdr: Array
    sir: Array
    sar: Array


def decibels(signal_energy: ArrayLike, error_energy: ArrayLike) -> Array:
    """Their ratio in dB, capped at `CEILING_DB`; NaN where there is no signal."""
    signal = np.where(np.asarray(signal_energy) > 0, signal_energy, np.nan)
    return 10 * np.log10(signal / np.maximum(error_energy, signal * 10 ** (-CEILING_DB / 10)))


def sir(references: Array, estimates: Array) -> float:
    """Eq. 28 in dB for (M, n) arrays as they stand, with no matching."""
    return float(decibels(np.sum(references**2), np.sum((references - estimates) ** 2)))  # eq. 28


@one_blas_thread()
def score(references: ArrayLike, estimates: ArrayLike) -> Scores:
    """Match estimates (K, n) to references (M, n) in order, sign and scale, then score them."""
    truth = as_signals(references, "references", "sources").astype(float, copy=False)
    found = as_signals(estimates, "estimates", "sources").astype(float, copy=False)
    if truth.shape[1] != found.shape[1]:
        raise InputError(
            f"The references have {truth.shape[1]} samples and the estimates {found.shape[1]}. "
            "Cut them to one length."
        )
    if not truth.any():
        raise InputError("Every reference is silent, so there is nothing to score against.")
    energy, found_energy = _energy(truth), _energy(found)
    products = truth @ found.T
    gains = products / np.where(found_energy > 0, found_energy, 1)
    rows, columns = linear_sum_assignment(gains * products / np.where(energy > 0, energy, 1)[:, None], True)
    order = np.full(len(truth), -1)
    order[rows] = columns
    matched = np.zeros_like(truth)
    matched[rows] = gains[rows, columns, None] * found[columns]
    return Scores(order, matched, sir(truth, matched), decibels(energy, _energy(truth - matched)))


@one_blas_thread()
def bss_eval(references: ArrayLike, estimates: ArrayLike, progress: Progress = no_progress) -> BssEval:
    """SDR, SIR and SAR by fast_bss_eval, with the pairing of `score`.

    Its memory grows with M² n, so long signals are projected a stretch at a time and the energies summed.
    """
    from fast_bss_eval.numpy import square_cosine_metrics  # slow to import

    truth = as_signals(references, "references", "sources")
    matched = score(truth, estimates).matched
    taps = int(np.clip(truth.shape[1] // (8 * len(truth)), 1, BSS_EVAL_TAPS))  # fewer unknowns than samples
    energies = np.zeros((3, len(truth)))
    for span in spans(truth.shape[1], BSS_EVAL_VALUES // len(truth) ** 2):
        unit = [unit_columns(signals[:, span].T.astype(float)).T for signals in (truth, matched)]
        # The shares of each estimate that its own reference, and all references, explain through such
        # filters. The library's bss_eval_sources would pair the signals again, by another rule.
        shares = [np.diagonal(share) for share in square_cosine_metrics(*unit, taps, load_diag=1e-12)]
        energies += _energy(matched[:, span]) * np.array([*shares, np.ones(len(truth))])
        progress(span.stop / truth.shape[1])
    own, every, total = energies
    return BssEval(*decibels([own, own, every], [total - own, every - own, total - every]))


def image_sdr(references: Array, true_mixing: Array, estimates: Array, mixing: Array) -> Array:
    """Each source's share of the mixtures against its estimated share, with no rescaling: (M,) in dB."""
    energy = np.sum(true_mixing**2, axis=0) * _energy(references)
    found_energy = np.append(np.sum(mixing**2, axis=0) * _energy(estimates), np.zeros(len(references)))
    products = np.pad((true_mixing.T @ mixing) * (references @ estimates.T), [(0, 0), (0, len(references))])
    # The padding stands for silent estimates, which sources get only when there are too few.
    width = max(len(references), len(estimates))
    pairs = decibels(energy[:, None], energy[:, None] - 2 * products + found_energy)[:, :width]
    return pairs[linear_sum_assignment(np.nan_to_num(pairs), True)]


def pair_columns(first: Array, second: Array) -> Array:
    """For each column of (m, M), the index of its partner in (m, K), or -1 if none was left: (M,)."""
    rows, columns = linear_sum_assignment(np.abs(unit_columns(first).T @ unit_columns(second)), maximize=True)
    partners = np.full(first.shape[1], -1)
    partners[rows] = columns
    return partners


def align_mixing(true_mixing: ArrayLike, estimate: ArrayLike) -> Array:
    """The estimate (m, K) as unit columns in the true matrix's order and sign, (m, M); zero if missing."""
    truth, found = (unit_columns(np.asarray(matrix, dtype=float)) for matrix in (true_mixing, estimate))
    aligned = np.zeros(truth.shape)
    for source, partner in enumerate(pair_columns(truth, found)):
        if partner >= 0:
            column = found[:, partner]
            aligned[:, source] = column if truth[:, source] @ column >= 0 else -column
    return aligned


def mixing_error(true_mixing: ArrayLike, estimate: ArrayLike) -> float:
    """ε_A between unit columns, after matching order and sign."""
    truth = unit_columns(np.asarray(true_mixing, dtype=float))
    aligned = align_mixing(truth, estimate)
    return float(np.sum((truth - aligned) ** 2) / truth.shape[1])  # eq. 31


def _energy(signals: Array) -> Array:
    return np.einsum("in,in->i", signals, signals)

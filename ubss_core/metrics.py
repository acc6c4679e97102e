"""Scores. A blind method can't know the sources' order, sign or scale, so those are matched first."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_images, as_real_matrix, as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.signals.blocks import spans
from ubss_core.signals.directions import unit_columns

CEILING_DB = 150.0  # exact recovery would score infinity
BSS_EVAL_TAPS = 512
BSS_EVAL_VALUES = 1 << 23
CLEAR_SHIFT = 0.2  # a shift counts as a delay if it removes this share of the error; chance removes far less
ROUNDING = 1e-9  # an error below this share is arithmetic's own


class DelayWarning(UserWarning):
    """An estimate is shifted in time by more than a score forgives."""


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
    order: Array  # (M,) the estimate paired with each reference, or -1 if none was left for it
    delays: Array  # (M,) the samples by which that estimate trails its reference
    warnings: tuple[str, ...]  # one for each delay that the filters can't reach


def decibels(signal_energy: ArrayLike, error_energy: ArrayLike) -> Array:
    """Their ratio in dB, capped at `CEILING_DB`; NaN where there is no signal."""
    signal = np.where(np.asarray(signal_energy) > 0, signal_energy, np.nan)
    return 10 * np.log10(signal / np.maximum(error_energy, signal * 10 ** (-CEILING_DB / 10)))


def sir(references: ArrayLike, estimates: ArrayLike) -> float:
    """Eq. 28 in dB for (M, n) arrays as they stand, with no matching."""
    truth, found = _checked(references, estimates)
    if len(truth) != len(found):
        raise InputError(
            f"There are {len(truth)} references and {len(found)} estimates. Use `score`, which matches them."
        )
    return float(decibels(np.sum(truth**2), np.sum((truth - found) ** 2)))  # eq. 28


@one_blas_thread()
def score(references: ArrayLike, estimates: ArrayLike, *, order: Array | None = None) -> Scores:
    """Match estimates (K, n) to references (M, n) in order, sign and scale, then score them.

    order: the pairing, as in `Scores`, if it is already known.
    """
    truth, found = _checked(references, estimates)
    _require_sound(truth)
    energy = _energy(truth)
    products = truth @ found.T
    gains = _divided(products, _energy(found))
    if order is None:
        order = best_pairs(_divided(gains * products, energy[:, None]))
    matched = np.zeros_like(truth)
    for source, partner in enumerate(order):
        if partner >= 0:
            matched[source] = gains[source, partner] * found[partner]
    error = _energy(truth - matched)
    return Scores(order, matched, float(decibels(energy.sum(), error.sum())), decibels(energy, error))


@one_blas_thread()
def bss_eval(references: ArrayLike, estimates: ArrayLike, progress: Progress = no_progress) -> BssEval:
    """SDR, SIR and SAR by fast_bss_eval, which forgives a filter, and so a delay, of up to 512 taps.

    Signals are paired as in `score`, with that filter in place of a gain. An estimate that is early, or later
    than the filter reaches, gives a `DelayWarning`.
    """
    truth, found = _checked(references, estimates)
    _require_sound(truth)
    taps = int(np.clip(truth.shape[1] // (8 * len(truth)), 1, BSS_EVAL_TAPS))  # fewer unknowns than samples
    by_own, by_all = _filtered_shares(truth, found, taps, progress)
    lags, by_shift = _best_shifts(truth, found)
    order = best_pairs(np.maximum(by_own, by_shift))

    ratios, delays, doubts = np.full((3, len(truth)), np.nan), np.zeros(len(truth), int), []
    for source, partner in enumerate(order):
        if partner < 0 or not truth[source].any():
            continue
        own, every = by_own[source, partner], by_all[partner]
        ratios[:, source] = decibels([own, own, every], [1 - own, every - own, 1 - every])
        delays[source] = delay = lags[source, partner]
        if not 0 <= delay < taps and by_shift[source, partner] > own:
            doubts.append(
                f"Estimate {partner + 1} is {'delayed' if delay > 0 else 'early'} by {abs(delay)} samples "
                f"against reference {source + 1}. BSS Eval forgives only a delay of 0 to {taps - 1}, so its "
                "scores are too low. Shift the estimate, then score again."
            )
            warnings.warn(doubts[-1], DelayWarning, stacklevel=3)
    sdr, interference, artefacts = ratios
    return BssEval(sdr, interference, artefacts, order, delays, tuple(doubts))


def _filtered_shares(truth: Array, found: Array, taps: int, progress: Progress) -> tuple[Array, Array]:
    """The share of each estimate that filters explain: from each reference (M, K), and from all (K,).

    The library's memory grows with M² n, so long signals are taken a stretch at a time.
    """
    from fast_bss_eval.numpy import square_cosine_metrics  # slow to import

    by_own, by_all = np.zeros((len(truth), len(found))), np.zeros(len(found))
    for span in spans(truth.shape[1], BSS_EVAL_VALUES // len(truth) ** 2):
        unit = [unit_columns(signals[:, span].T).T for signals in (truth, found)]
        own, every = square_cosine_metrics(*unit, taps, load_diag=1e-12)
        by_own += own * _energy(found[:, span])
        by_all += every[0] * _energy(found[:, span])
        progress(span.stop / truth.shape[1])
    return _divided(by_own, _energy(found)), _divided(by_all, _energy(found))


def _best_shifts(truth: Array, found: Array) -> tuple[Array, Array]:
    """The samples by which each estimate trails each reference, and the share explained then: both (M, K)."""
    span = max(spans(truth.shape[1]), key=lambda span: _energy(truth[:, span]).sum())  # the loudest stretch
    length = span.stop - span.start
    size = fft.next_fast_len(2 * length, real=True)  # so that no lag wraps onto another
    references, estimates = (fft.rfft(unit_columns(signals[:, span].T).T, size) for signals in (truth, found))
    lags, shares = np.zeros((len(truth), len(found)), int), np.zeros((len(truth), len(found)))
    for pair in np.ndindex(lags.shape):
        by_lag = fft.irfft(references[pair[0]].conj() * estimates[pair[1]], size) ** 2  # correlation²
        best = int(by_lag.argmax())
        if by_lag[best] - by_lag[0] > CLEAR_SHIFT * max(1 - by_lag[0], ROUNDING):
            lags[pair], shares[pair] = best if best < length else best - size, by_lag[best]
    return lags, shares


def image_sdr(
    references: ArrayLike, true_mixing: ArrayLike, estimates: ArrayLike, mixing: ArrayLike
) -> Array:
    """Each source's share of the mixtures against its estimated share, with no rescaling: (M,) in dB."""
    references, estimates = _checked(references, estimates)
    true_mixing, mixing = _checked_matrices(true_mixing, mixing)
    if (true_mixing.shape[1], mixing.shape[1]) != (len(references), len(estimates)):
        raise InputError(
            f"The matrices have {true_mixing.shape[1]} and {mixing.shape[1]} columns, for {len(references)} "
            f"references and {len(estimates)} estimates. Give each matrix one column a source.",
            "matrix",
        )
    energy = np.sum(true_mixing**2, axis=0) * _energy(references)
    found_energy = np.sum(mixing**2, axis=0) * _energy(estimates)
    return _paired_sdr(energy, found_energy, (true_mixing.T @ mixing) * (references @ estimates.T))[1]


def sdr_of_images(references: ArrayLike, estimates: ArrayLike) -> Array:
    """As `image_sdr`, for true images (M, m, n) and estimated ones (K, m, n)."""
    return pair_images(references, estimates)[1]


def pair_images(references: ArrayLike, estimates: ArrayLike) -> tuple[Array, Array]:
    """The pairing with the best mean SDR, as in `Scores`, and each reference's SDR: both (M,)."""
    truth, found = (
        np.asarray(images, float).reshape(len(images), -1) for images in checked_images(references, estimates)
    )
    return _paired_sdr(_energy(truth), _energy(found), truth @ found.T)


def _paired_sdr(energy: Array, found_energy: Array, products: Array) -> tuple[Array, Array]:
    """As `pair_images`, from the energies (M,) and (K,) and the inner products (M, K)."""
    n_found = len(found_energy)
    missing = max(len(energy) - n_found, 0)  # these sources get a silent estimate
    found_energy, products = np.pad(found_energy, (0, missing)), np.pad(products, [(0, 0), (0, missing)])
    pairs = decibels(energy[:, None], energy[:, None] - 2 * products + found_energy)
    partners = best_pairs(np.nan_to_num(pairs))
    return np.where(partners < n_found, partners, -1), pairs[np.arange(len(energy)), partners]


def pair_columns(first: Array, second: Array) -> Array:
    """For each column of (m, M), the index of its partner in (m, K), or -1 if none was left: (M,)."""
    return best_pairs(np.abs(unit_columns(first).T @ unit_columns(second)))


def align_mixing(true_mixing: ArrayLike, estimate: ArrayLike) -> Array:
    """The estimate (m, K) as unit columns in the true matrix's order and sign, (m, M); zero if missing."""
    truth, found = map(unit_columns, _checked_matrices(true_mixing, estimate))
    aligned = np.zeros(truth.shape)
    for source, partner in enumerate(pair_columns(truth, found)):
        if partner >= 0:
            column = found[:, partner]
            aligned[:, source] = column if truth[:, source] @ column >= 0 else -column
    return aligned


def mixing_error(true_mixing: ArrayLike, estimate: ArrayLike) -> float:
    """ε_A between unit columns, after matching order and sign."""
    truth = unit_columns(_checked_matrices(true_mixing, estimate)[0])
    aligned = align_mixing(truth, estimate)
    return float(np.sum((truth - aligned) ** 2) / truth.shape[1])  # eq. 31


def _checked(references: ArrayLike, estimates: ArrayLike) -> tuple[Array, Array]:
    """Both as float64, in which squares neither overflow nor lose a small error."""
    truth = as_signals(references, "references", "sources").astype(float, copy=False)
    found = as_signals(estimates, "estimates", "sources").astype(float, copy=False)
    if truth.shape[1] != found.shape[1]:
        raise InputError(
            f"The references have {truth.shape[1]} samples and the estimates {found.shape[1]}. "
            "Cut them to one length."
        )
    return truth, found


def checked_images(references: ArrayLike, estimates: ArrayLike) -> tuple[list[Array], list[Array]]:
    truth, found = as_images(references, "references"), as_images(estimates, "estimates")
    if truth[0].shape != found[0].shape:
        raise InputError(
            f"Each reference is {truth[0].shape} and each estimate {found[0].shape}, as (channels, samples). "
            "Give both the same channels and length."
        )
    return truth, found


def _checked_matrices(true_mixing: ArrayLike, estimate: ArrayLike) -> tuple[Array, Array]:
    truth, found = as_real_matrix(true_mixing), as_real_matrix(estimate)
    if not (np.isfinite(truth).all() and np.isfinite(found).all()):
        raise InputError("A matrix contains NaN or infinity. Give finite numbers.", "matrix")
    if len(truth) != len(found):
        raise InputError(
            f"The matrices have {len(truth)} and {len(found)} rows. Give both one row a channel.", "matrix"
        )
    return truth, found


def _require_sound(truth: Array) -> None:
    if not truth.any():
        raise InputError("Every reference is silent, so there is nothing to score against.")


def best_pairs(likeness: Array) -> Array:
    """Each row's column in the pairing of (M, K) with the highest sum, or -1 if none was left: (M,)."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and separating doesn't need it

    rows, columns = linear_sum_assignment(likeness, maximize=True)
    partners = np.full(len(likeness), -1)
    partners[rows] = columns
    return partners


def _divided(values: Array, energies: Array) -> Array:
    """A silent signal explains nothing, so its share is 0."""
    return values / np.where(energies > 0, energies, 1)


def _energy(signals: Array) -> Array:
    return np.einsum("in,in->i", signals, signals)

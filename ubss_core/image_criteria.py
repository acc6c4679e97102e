"""SiSEC's criteria for source images (Vincent et al. 2007).

An estimate is the true image, plus a spatial error, interference and artefacts. The three errors are told
apart by projecting the estimate onto filtered copies of its own true image, and then of all of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.metrics import BSS_EVAL_TAPS, CEILING_DB, best_pairs, checked_images, decibels
from ubss_core.signals.blocks import spans
from ubss_core.signals.lagged import correlations, projected_energies

CRITERIA = ("sdr", "isr", "sir", "sar")
ROUNDING = 1e-12  # a direction with less of an image's energy is float32's rounding, not sound
SPAN = 1 << 17  # samples at a time


@dataclass(frozen=True)
class ImageScores:
    """In dB, each (M,) in the references' order.

    A silent reference scores NaN. One whose estimate is silent or missing has an SDR and an ISR of 0.
    """

    sdr: Array  # against all errors together
    isr: Array  # against the spatial error: the source itself, but filtered or in the wrong place
    sir: Array  # against the other sources
    sar: Array  # against what no source explains
    order: Array  # the estimate paired with each reference, or -1 if none was left for it


@one_blas_thread()
def image_scores(references: Any, estimates: Any, progress: Progress = no_progress) -> ImageScores:
    """Score estimated images (K, m, n) against true ones (M, m, n), paired for the best mean SIR."""
    truth, found = checked_images(references, estimates)
    limits.check_source_count(max(len(truth), len(found)))
    limits.check_channels(max(len(truth[0]), limits.MIN_CHANNELS), "Each image")  # mono ones will do
    peak = max(float(np.abs(image).max()) for image in truth)
    if not peak:
        raise InputError("Every reference is silent, so there is nothing to score against.")
    covariances, found_energy, errors = _energies(truth, found, peak)
    energy = np.trace(covariances, axis1=1, axis2=2)
    by_own, by_all = _projections(truth, found, peak, covariances, progress)

    # Each is (M, K). A projection leaves the true image as it is, so the spatial error is the whole error
    # less the part that lies outside the projection.
    sdr = decibels(energy[:, None], errors)
    isr = decibels(energy[:, None], errors - (found_energy - by_own))
    sir = decibels(by_own, by_all - by_own)
    sar = np.broadcast_to(decibels(by_all, found_energy - by_all), sir.shape)

    scores, order = np.full((4, len(truth)), np.nan), best_pairs(np.nan_to_num(sir, nan=-CEILING_DB))
    scores[:2, energy > 0] = 0
    for source, partner in enumerate(order):
        if partner >= 0 and energy[source]:
            scores[:, source] = [criterion[source, partner] for criterion in (sdr, isr, sir, sar)]
    return ImageScores(scores[0], scores[1], scores[2], scores[3], order)


def _stretch(images: list[Array], span: slice, peak: float) -> Array:
    """(count, m, k) in float64, scaled so that squares neither overflow nor vanish."""
    return np.array([image[:, span] for image in images], dtype=float) / peak


def _energies(truth: list[Array], found: list[Array], peak: float) -> tuple[Array, Array, Array]:
    """Each reference's covariance (M, m, m), each estimate's energy (K,), and each pair's error (M, K)."""
    n_channels, n_samples = truth[0].shape
    covariances = np.zeros((len(truth), n_channels, n_channels))
    found_energy, errors = np.zeros(len(found)), np.zeros((len(truth), len(found)))
    for span in spans(n_samples, SPAN):
        true_part, found_part = _stretch(truth, span, peak), _stretch(found, span, peak)
        covariances += true_part @ true_part.mT
        found_energy += np.sum(found_part**2, axis=(1, 2))
        for source, image in enumerate(true_part):
            errors[source] += np.sum((found_part - image) ** 2, axis=(1, 2))
    return covariances, found_energy, errors


def _projections(
    truth: list[Array], found: list[Array], peak: float, covariances: Array, progress: Progress
) -> tuple[Array, Array]:
    """The energy of each estimate that filters explain: from each reference (M, K), and from all (K,)."""
    # Only the span of an image's channels matters. A pan-pot image has one dimension, whatever its channels.
    whiteners = []
    for covariance in covariances:
        powers, axes = np.linalg.eigh(covariance)
        sounding = powers > ROUNDING * powers.max()
        whiteners.append((axes[:, sounding] / np.sqrt(powers[sounding])).T)
    whitener = block_diag(*whiteners)
    owners = np.repeat(np.arange(len(truth)), [len(rows) for rows in whiteners])

    (n_channels, n_samples), count = truth[0].shape, len(owners)
    taps = int(np.clip(n_samples // (2 * count), 1, BSS_EVAL_TAPS))  # fewer unknowns than samples
    sums = np.zeros((count, taps, count + len(found) * n_channels))
    for span in spans(n_samples, SPAN):
        reach = slice(span.start, span.stop + taps)
        signals = whitener @ np.concatenate(_stretch(truth, reach, peak))
        both = np.concatenate([signals, *_stretch(found, reach, peak)])
        sums += correlations(signals[:, : span.stop - span.start], both, taps)
        progress(span.stop / n_samples)

    def explained(rows: Array) -> Array:
        energies = projected_energies(sums[rows][:, :, rows], sums[rows][:, :, count:])
        return energies.reshape(len(found), n_channels).sum(axis=1)

    by_own = np.zeros((len(truth), len(found)))
    for source in np.unique(owners):
        by_own[source] = explained(np.flatnonzero(owners == source))
    return by_own, explained(np.arange(count))

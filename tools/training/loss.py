"""The loss of one stage, and its gradient with respect to the network's answer."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import power, transformed
from ubss_core.separators.wiener.stage import CORRECTION_LIMIT, Stage
from ubss_core.signals.stft import Stft

ENOUGH = 5e-4  # an error 33 dB below the mean source is not worth lowering
BAND_WEIGHT = 0.15  # the quiet upper bands count for little in SDR but are heard
TREBLE_BAND_WEIGHT = 1.2  # in the few mixtures that reach the treble, it is what they are there to teach
BAND_EDGES_HZ = (400, 1000, 2000, 4000, 8000)


def judge(stage: Stage, answer: Array, truth: Array, stft: Stft, rate: int) -> tuple[Array, float, Array]:
    """The new sources (M, k), their mean log error energy, and its gradient, shaped like `answer`.

    The gradient of a Wiener filter is another Wiener filter, so it needs no automatic differentiation.
    """
    mean, wiener = stage.prior(answer)
    update = wiener.mean(stage.mixtures - transformed(stage.mixing, mean))
    sources = stft.inverse(mean + update, truth.shape[1])

    # The STFT is a tight frame, so it is also its inverse's adjoint.
    errors = stft.forward(sources - truth)
    loss, weights = log_error(
        power(errors).sum(axis=2),
        power(stage.mixtures).sum(axis=(0, 2)),
        stft.frequencies(rate),
        TREBLE_BAND_WEIGHT if rate > 8000 else BAND_WEIGHT,
    )
    outer = errors * weights[..., None]

    inner = outer - wiener.scores(transformed(stage.mixing, wiener.variances * outer))
    gradient = np.zeros_like(answer)
    inside = np.s_[..., : inner.shape[1], : inner.shape[2]]
    free = np.abs(answer[:, 0][inside]) < CORRECTION_LIMIT
    gradient[:, 0][inside] = (inner * update.conj()).real * free
    gradient[:, 1][inside] = (inner * stage.sources.conj()).real
    return sources, loss, gradient


def log_error(
    errors: Array, mixture: Array, hertz: Array, band_weight: float = BAND_WEIGHT
) -> tuple[float, Array]:
    """The loss, for each source's error energy in each bin (M, bins) and the mixture's energy (bins,).

    Its gradient with respect to an error coefficient is that coefficient times the weights, (M, bins).
    """
    bands = np.searchsorted(BAND_EDGES_HZ, np.maximum(hertz, hertz[1]) - 1)
    members = (bands[:, None] == np.unique(bands)).astype(np.float32)  # (bins, bands)
    signal = mixture @ members / len(errors)
    by_band = errors @ members + ENOUGH * (signal + 1e-3 * signal.sum())
    whole = by_band.sum(axis=1, keepdims=True)
    loss = np.log(whole).mean() + band_weight * np.log(by_band).mean()
    weights = (1 / whole + band_weight / by_band / len(signal)) * (2 / len(errors))
    return float(loss), weights @ members.T

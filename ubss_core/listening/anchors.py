"""Anchors: known impairments that tie down the low end of the scale."""

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.signals.stft import Stft

STOPBAND_DB = 60
TRANSITION_HZ = 500
ZEROED_SHARE = 0.99


def lowpass_anchor(signal: ArrayLike, sample_rate: int, cutoff_hz: float = 3500) -> Array:
    """Low-pass (..., n) -> (..., n), with no delay.

    Flat within 0.1 dB up to `cutoff_hz` and over 50 dB down from 500 Hz above it, which at 3.5 kHz
    meets the mask of ITU-R BS.1534-3.
    """
    from scipy.signal import fftconvolve, firwin, kaiserord  # a second to import

    samples = np.asarray(signal, dtype=float)
    if samples.ndim == 0 or samples.size == 0 or not np.isfinite(samples).all():
        raise InputError("The signal must be an array (..., samples) of finite numbers.", "signal")
    highest = sample_rate / 2 - TRANSITION_HZ
    if not 0 < cutoff_hz <= highest:
        raise InputError(
            f"At {sample_rate:g} Hz the cutoff must be over 0 and up to {highest:g} Hz, not {cutoff_hz:g}.",
            "cutoff_hz",
        )
    n_taps, beta = kaiserord(STOPBAND_DB, TRANSITION_HZ / (sample_rate / 2))
    # An odd length centres the filter on a sample.
    taps = firwin(n_taps | 1, cutoff_hz + TRANSITION_HZ / 2, window=("kaiser", beta), fs=sample_rate)
    return fftconvolve(samples, np.array(taps, ndmin=samples.ndim), mode="same", axes=-1)


def musical_noise(signal: Array, sample_rate: int, rng: np.random.Generator) -> Array:
    """(..., n) -> (..., n), with a random 99 % of its TF points zeroed (Emiya et al. 2011)."""
    stft = Stft.of(sample_rate)
    coefficients = stft.forward(signal)
    kept = rng.random(coefficients.shape[-2:]) >= ZEROED_SHARE
    return stft.inverse(coefficients * kept, signal.shape[-1])

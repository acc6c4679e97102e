"""What a lossy codec does to a mixture."""

import io

import numpy as np
import soundfile
import soxr
from scipy.signal import correlate

from ubss_core.base.arrays import Array


def through_mp3(mixtures: Array, rate: int, coded_rate: int, kilobits: int) -> Array:
    """Stereo (2, n), coded in joint stereo at `coded_rate`, then decoded at its own rate and time."""
    highest, lowest = (320, 32) if coded_rate >= 32_000 else (160, 8)  # libsndfile's levels span these
    buffer, peak = io.BytesIO(), 1.1 * np.abs(mixtures).max()
    original = soxr.resample(mixtures.T / peak, rate, coded_rate)
    soundfile.write(
        buffer, original, coded_rate, format="MP3",
        compression_level=(highest - kilobits) / (highest - lowest), bitrate_mode="CONSTANT",
    )  # fmt: skip
    buffer.seek(0)
    decoded = np.pad(soundfile.read(buffer)[0], [(0, coded_rate), (0, 0)])
    delay = correlate(decoded[:, 0], original[:, 0], "valid").argmax()  # the codec's own
    return peak * soxr.resample(decoded[delay:], coded_rate, rate).T[:, : mixtures.shape[1]]

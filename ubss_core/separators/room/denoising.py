"""Takes steady noise back out of images that were made to add up to a noisy recording."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import SILENCE, power
from ubss_core.separators.wiener.local import smoothed
from ubss_core.separators.wiener.noise import Noise
from ubss_core.signals.stft import SineStft

WINDOW_MS = 64
MARGIN = 1.3  # the noise's power swings about its mean, and what swings above it would be left as chirps
LEAST_GAIN = 0.1  # a little steady noise hides the chirps that remain


def denoised(images: Array, noise: Noise, sample_rate: int) -> Array:
    """Images (M, m, k), each through a Wiener gain for its equal share of the noise."""
    stft = SineStft.of(sample_rate, WINDOW_MS)
    share = MARGIN * np.trace(noise.at(stft.frequencies(sample_rate))) / len(images)  # (bins, 1)
    cleaned = np.empty_like(images)
    for source, image in enumerate(images):
        plane = stft.forward(image.astype(np.float32))
        gains = 1 - share / (smoothed(power(plane).sum(axis=0)) + SILENCE)
        cleaned[source] = stft.inverse(gains.clip(LEAST_GAIN) * plane, images.shape[2])
    return cleaned

"""How far noise or a lossy codec has blurred a recording's directions.

A codec's error follows the sound, so no quiet moment shows it, and the outputs take it for their own. But
in a clean mix some loud points lie on one direction almost exactly, and in a coded one none does, except
where joint stereo has dropped a channel, or their difference.
"""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import SILENCE, power
from ubss_core.separators.wiener.local import smoothed
from ubss_core.signals.stft import SineStft

WINDOW_MS = 40
BANDS_HZ = ((50, 1000), (1000, 4000))
LOUD = 0.9  # the quantile of a band's points above which steady noise matters little
QUANTILES = (0.01, 0.1, 0.5)
PURE = 1e-3  # of a neighbourhood's power, off one direction: 30 dB down, which a codec seldom reaches
LEAST_IMPURITY, LEAST_SHARE = 1e-6, 1e-4  # as good as none


def blur_measures(mixtures: Array, sample_rate: int) -> list[float]:
    """For mixtures (m, k) at unit level."""
    stft = SineStft.of(sample_rate, WINDOW_MS)
    hertz = stft.frequencies(sample_rate)
    plane = stft.forward(mixtures)[:, hertz <= BANDS_HZ[-1][1]]
    hertz = hertz[: plane.shape[1]]
    powers = smoothed(power(plane), 1)
    total = powers.sum(axis=0) + SILENCE
    # The sum of the real covariance's 2 × 2 minors is about the share of the power off its main axis.
    impurity = np.zeros_like(total)
    for i, j in zip(*np.triu_indices(len(plane), 1), strict=True):
        cross = smoothed((plane[i] * plane[j].conj()).real, 1)
        impurity += np.abs(powers[i] * powers[j] - cross**2) / total**2
    dropped = np.zeros(total.shape, bool)
    if len(plane) == 2:  # of left, right, mid and side, one is nearly empty
        dropped = np.minimum(powers.min(axis=0), total / 2 - np.abs(cross)) < PURE * total

    measures: list[float] = []
    for low, high in BANDS_HZ:
        band = (low < hertz) & (hertz < high)
        loud = total[band] >= np.quantile(total[band], LOUD)
        measures += list(np.log10(np.quantile(impurity[band][loud], QUANTILES) + LEAST_IMPURITY))
        for chosen in (impurity[band] < PURE, dropped[band]):
            shares = np.array([chosen.mean(), np.average(chosen, weights=np.sqrt(total[band]))])
            measures += list(np.log10(shares + LEAST_SHARE))
    return measures

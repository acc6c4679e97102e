"""DUET (Yilmaz & Rickard 2004): each source makes a peak in a histogram of level and delay.

Where one source sounds alone, X₂/X₁ = a exp(−iωδ). The histogram's axes are the symmetric attenuation
a − 1/a and the delay δ. Between microphones more than a sample apart the phase wraps, so each point votes
for every delay that its phase allows, as in Rickard's tiling (2007). Only the true one wins in all bins.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.onsets import MAX_DELAY_SECONDS, TOP_HZ
from ubss_core.mixing.points import require_points, spectrum, unit_blocks
from ubss_core.separators.duet import WINDOW_MS
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import Stft
from ubss_core.spatial.delayed import Delayed

ATTENUATIONS = np.linspace(-3, 3, 41)  # a − 1/a, to about ±10 dB
DELAYS = np.arange(-MAX_DELAY_SECONDS, MAX_DELAY_SECONDS, 1 / 160_000)  # a tenth of a sample at 16 kHz
PHASE_CELLS = 64
# A point's weight is |X₁X₂|^P ω^Q. A low P lets quiet sources count, and high bins resolve delays best.
P, Q = 0.5, 1.0
NEIGHBOURHOOD = (9, 7)  # cells of attenuation and delay in which a peak must be the highest


@dataclass(frozen=True)
class Histogram:
    heights: Array  # (attenuations, delays), the highest at 1
    attenuations: Array
    delays: Array  # seconds


def estimate(observation: Observation) -> MixingEstimate:
    if len(observation.mixtures) != 2:
        raise InputError("DUET compares two channels. For more, use mask or cacgmm.", "method")
    heights = gaussian_filter(_votes(observation), 1)
    require_points(int(np.count_nonzero(heights)), 1)
    # They pick the peaks by eye. Here they are the highest local maxima.
    tops = np.where(heights == maximum_filter(heights, NEIGHBOURHOOD), heights, 0)
    rows, columns = np.unravel_index(np.argsort(-tops, axis=None)[: observation.n_sources], tops.shape)
    order = np.argsort(-columns, kind="stable")
    attenuations, delays = ATTENUATIONS[rows[order]], DELAYS[columns[order]]
    gains = (attenuations + np.sqrt(attenuations**2 + 4)) / 2  # a, from a − 1/a
    model = Delayed(
        unit_columns(np.array([np.ones(len(gains)), gains])), np.array([np.zeros(len(gains)), delays])
    )
    return MixingEstimate(model, detail=Histogram(heights / heights.max(), ATTENUATIONS, DELAYS))


def _votes(observation: Observation) -> Array:
    """(attenuations, delays)."""
    stft = Stft.of(observation.sample_rate, WINDOW_MS)
    hertz = stft.frequencies(observation.sample_rate)
    hertz = hertz[hertz < TOP_HZ]
    by_phase = np.zeros((len(hertz), len(ATTENUATIONS), PHASE_CELLS))
    for block in unit_blocks(observation):
        first, second = spectrum(block, stft)[:, : len(hertz)] + 1e-12
        gains = np.abs(second / first)
        rows = np.rint((gains - 1 / gains - ATTENUATIONS[0]) / (ATTENUATIONS[1] - ATTENUATIONS[0]))
        bins, frames = np.nonzero((rows >= 0) & (rows < len(ATTENUATIONS)))
        cross = (second * first.conj())[bins, frames]
        cells = _phase_cells(-np.angle(cross) / (2 * np.pi))
        np.add.at(
            by_phase, (bins, rows[bins, frames].astype(int), cells), np.abs(cross) ** P * hertz[bins] ** Q
        )
    votes = np.zeros((len(ATTENUATIONS), len(DELAYS)))
    for frequency, counts in zip(hertz, by_phase, strict=True):
        votes += counts[:, _phase_cells(frequency * DELAYS)]
    return votes


def _phase_cells(turns: Array) -> Array:
    return np.rint(turns * PHASE_CELLS).astype(int) % PHASE_CELLS

"""Are a stereo recording's sources wide, as in produced music?

A pan pot puts a note into both channels in one phase. Reverb, chorus and stereo samples give each note a
phase difference of its own, which lasts as long as the note but doesn't repeat, as a room's would.
"""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression

ODDS = "width-odds"  # fitted by python -m tools.training.widths
CERTAIN = 2.0  # log odds. A pan-pot mix loses more by being taken for wide than the other way round.
CERTAIN_DESPITE_A_LEAD = 4.5  # and microphones lose most of all
WEAK_LEAD = 0.035  # a repeated note's; microphones 2 cm apart in a room give twice that
POSSIBLE = -2.0
BANDS_HZ = ((100, 500), (500, 1500), (1500, 4000))  # above these, codecs blend the channels
PURE, NEARLY_PURE = 0.01, 0.06  # the share of a tile's power that lies off one direction
TINY = 1e-3


def width_odds(measures: Array) -> float:
    """The log odds of a wide mix."""
    return float(load_regression(ODDS).predict(measures))


def width_measures(plane: Array, hertz: Array, phase_lead: float) -> Array:
    """From coefficients (2, pieces, bins, frames). A tile is one bin of one piece."""
    left, right = np.sum(plane.real**2 + plane.imag**2, axis=-1, dtype=float)
    cross = np.vecdot(plane[0], plane[1]).astype(complex)
    total = left + right + 1e-30
    off_real = np.abs(left * right - cross.real**2) / total**2  # nothing for one panned source
    off_complex = np.abs(left * right - np.abs(cross) ** 2) / total**2  # nothing for one note in any phase
    turned = cross.imag**2 / total**2

    measures = [np.arcsinh(phase_lead / 0.01)]
    for low, high in BANDS_HZ:
        weights = np.sqrt(total) * ((low <= hertz) & (hertz < high))
        weights /= weights.sum() + 1e-30
        tiles = (
            off_real < PURE / 10,
            off_real < PURE,
            off_real < NEARLY_PURE,
            (off_complex < PURE) & (turned > PURE),
            (off_complex < NEARLY_PURE) & (turned > NEARLY_PURE),
            (off_complex < PURE) & (turned > off_complex),
            turned,
            off_complex,
        )
        measures += [np.log(np.sum(weights * values) + TINY) for values in tiles]
        # A pan pot keeps a source within a quarter turn, so the channels are seldom opposed.
        measures.append(np.sum(weights * 2 * cross.real / total))
    return np.array(measures)

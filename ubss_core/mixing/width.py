"""Are a stereo recording's sources wide, as in produced music?

A pan pot puts a note into both channels in one phase. Reverb, chorus and stereo samples give each note a
phase difference of its own, which lasts as long as the note but doesn't repeat, as a room's would.

A repeated note or a hall's reverb does leave a weak lead. Then the onsets decide: a song's reach both
channels at once, and those that spaced microphones hear don't.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression
from ubss_core.mixing.onsets import MAX_DELAY_SECONDS, Onsets

ODDS = "width-odds"  # fitted by python -m tools.training.widths
CERTAIN = 2.0  # log odds. A pan-pot mix loses more by being taken for wide than the other way round.
POSSIBLE = -2.0  # above this, it is wide if a matrix would make outputs that cancel
STRONG_LEAD = 0.2  # most rooms exceed it, and one song in a hundred
BANDS_HZ = ((100, 500), (500, 1500), (1500, 4000))  # above these, codecs blend the channels
PURE, NEARLY_PURE = 0.01, 0.06  # the share of a tile's power that lies off one direction
TINY = 1e-3

AT_ONCE_SECONDS = 12e-6  # a fifth of what microphones 2 cm apart can give
NEARLY_ALL = 0.9  # a talker straight ahead of the microphones can have most of the onsets
CLEANEST = 5  # frames
FEW = 0.3  # a pan-pot mix keeps more than this even at 0 dB SNR
VAGUE = 0.75  # the coherence that a reverb's delays seldom exceed


@dataclass(frozen=True)
class Arrivals:
    """How a stereo recording's onsets reach its channels."""

    at_once: float  # the weight of those with no delay, as a share of theirs and the commonest delay's
    delayed_coherence: float  # of the cleanest that have one

    @classmethod
    def of(cls, onsets: Onsets) -> "Arrivals":
        delayed, weights = np.abs(onsets.delays[1]) > AT_ONCE_SECONDS, onsets.weights**2
        # Noise scatters its votes over all delays, so only those that agree on one count against the rest.
        cells = np.rint((onsets.delays[1, delayed] + 2 * MAX_DELAY_SECONDS) / AT_ONCE_SECONDS).astype(int)
        rival = np.convolve(np.bincount(cells, weights[delayed], 1), np.ones(3)).max()
        cleanest = np.sort(onsets.coherence[delayed])[-CLEANEST:]
        return cls(1 - rival / (weights[~delayed].sum() + rival + TINY), cleanest.sum() / CLEANEST)

    @property
    def panned(self) -> bool:
        """Whether the direct sound differs only in level."""
        return bool(self.at_once > NEARLY_ALL)

    @property
    def delayed(self) -> bool:
        """Whether one delay far outweighs the onsets that have none."""
        return bool(self.at_once < FEW)

    @property
    def vague(self) -> bool:
        """Whether no delay is clear enough to be a source's."""
        return bool(self.delayed_coherence < VAGUE)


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

"""DUET's second half: masks from the histogram's peaks, at its authors' window for speech."""

from dataclasses import replace

from ubss_core.base.defaults import PAPER_RATE
from ubss_core.separators import mask
from ubss_core.separators.base import Problem, Separator
from ubss_core.signals.stft import Stft

WINDOW_MS = 64


def prepare(problem: Problem) -> Separator:
    stft = Stft.of(problem.sample_rate or PAPER_RATE, WINDOW_MS, window="hamming")
    return mask.prepare(replace(problem, transform=stft))

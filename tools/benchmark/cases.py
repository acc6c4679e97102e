"""The recordings that are timed, and the methods that suit each."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import soxr

import ubss_core as ubss
from tools.evaluate_rooms import simulated
from ubss_core.base.arrays import Array
from ubss_core.methods import MIXING_METHODS, SEPARATORS, taking_a_matrix
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import CLIP_RATE, SETS
from ubss_core.signals.directions import random_matrix


@dataclass(frozen=True)
class Case:
    n_channels: int
    n_sources: int
    seconds: int = 10
    rate: int = CLIP_RATE
    in_room: bool = False

    def __str__(self) -> str:
        size = f"{self.n_channels}×{self.n_sources}, {self.seconds} s, {self.rate // 1000} kHz"
        return f"Room, {size}" if self.in_room else size

    @property
    def matrix(self) -> Array:
        if (self.n_channels, self.n_sources) == EQ_29.shape:
            return EQ_29
        return random_matrix(self.n_channels, self.n_sources, np.random.default_rng(0), min_degrees=15)

    def mixtures(self) -> Array:
        """(m, n): the demo voices, then instruments, repeated to the length."""
        if self.in_room:
            once = simulated(0, self.n_channels, self.n_sources).sum(axis=0)
        else:
            once = self.matrix @ ubss.load_sources([*SETS["speech"], *SETS["instruments"]][: self.n_sources])
        once = soxr.resample(once.T.astype(np.float32), CLIP_RATE, self.rate)
        return np.resize(once, (self.seconds * self.rate, self.n_channels)).T

    @property
    def separators(self) -> list[str]:
        """Every blind one that can separate it."""
        if self.in_room:
            names = [name for name, row in SEPARATORS.items() if row.models != ("panned",) and not row.oracle]
        else:
            names = [*taking_a_matrix(has_truth=False), "fastica"]
        return list(filter(self._suits, names))

    @property
    def estimators(self) -> list[str]:
        kind = "delayed" if self.in_room else "panned"
        names = [
            name for name, row in MIXING_METHODS.items() if kind in row.models and name not in SEPARATORS
        ]
        return list(filter(self._suits, names))

    def _suits(self, name: str) -> bool:
        row = (MIXING_METHODS | SEPARATORS)[name]
        too_many_sources = row.a_channel_each and self.n_sources > self.n_channels
        return not too_many_sources and not (row.stereo_only and self.n_channels > 2)


room = partial(Case, in_room=True)

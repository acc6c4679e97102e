"""Spaced microphones: each source reaches each channel with its own gain and its own delay."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ubss_core.base.arrays import Array


@dataclass(frozen=True)
class Delayed:
    """x_j(t) = Σ_i gains[j, i] s_i(t − delays[j, i]). In a room, it describes the direct sound."""

    gains: Array  # (m, M)
    delays: Array  # (m, M) seconds

    kind: ClassVar[str] = "delayed"

    def matrices(self, hertz: Array) -> Array:
        """The complex mixing matrix at each frequency (bins,): (bins, m, M)."""
        return self.gains * np.exp(-2j * np.pi * hertz[:, None, None] * self.delays)

"""Spaced microphones: each source reaches each channel with its own gain and its own delay."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_finite
from ubss_core.base.errors import InputError
from ubss_core.signals.directions import unit_columns

MAX_SPREAD_SECONDS = 0.03  # 10 m of path; a window of sound can't line up more


@dataclass(frozen=True)
class Delayed:
    """x_j(t) = Σ_i gains[j, i] s_i(t − delays[j, i]). In a room, it describes the direct sound."""

    gains: Array  # (m, M)
    delays: Array  # (m, M) seconds

    kind: ClassVar[str] = "delayed"

    def __post_init__(self) -> None:
        for name in ("gains", "delays"):
            object.__setattr__(self, name, as_finite(getattr(self, name), name, float))
        if self.gains.ndim != 2 or self.gains.shape != self.delays.shape or not self.gains.any(axis=0).all():
            raise InputError(
                "Give gains and delays as (channels, sources), with some gain for each source.", "mixing"
            )
        if np.ptp(self.delays, axis=0).max() > MAX_SPREAD_SECONDS:
            raise InputError(
                f"A source's delays differ by over {MAX_SPREAD_SECONDS} s. Give seconds, not samples.",
                "mixing",
            )

    @classmethod
    def of_levels(cls, gains: Array) -> "Delayed":
        """With no delays."""
        return cls(gains, np.zeros(gains.shape))

    @property
    def shape(self) -> tuple[int, ...]:
        """(m, M)."""
        return self.gains.shape

    def on_channels(self, channels: list[int]) -> "Delayed":
        """With unit columns, as only their directions count. A separator is given this."""
        gains = self.gains[channels]
        if not (peaks := np.abs(gains).max(axis=0)).all():
            raise InputError(
                f"The model puts source {peaks.argmin() + 1} only in channels that are dead or repeated. "
                "Give this recording's own model, or none.",
                "mixing",
            )
        return Delayed(unit_columns(gains / peaks), self.delays[channels])  # so that no square overflows

    def matrices(self, hertz: Array) -> Array:
        """The complex mixing matrix at each frequency (bins,): (bins, m, M)."""
        return self.gains * np.exp(-2j * np.pi * hertz[:, None, None] * self.delays)

"""Mixtures that have been checked once, for every stage that follows."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_mixtures, as_sample_rate
from ubss_core.signals.channels import Channels


@dataclass(frozen=True)
class Recording:
    mixtures: Array  # (m, n), float32 or float64, at the caller's level. Never write to it.
    sample_rate: int | None  # None for signals that aren't sound
    channels: Channels

    @classmethod
    def of(cls, values: ArrayLike, sample_rate: float | None) -> "Recording":
        rate = None if sample_rate is None else as_sample_rate(sample_rate)
        mixtures = as_mixtures(values, rate)
        return cls(mixtures, rate, Channels.of(mixtures))

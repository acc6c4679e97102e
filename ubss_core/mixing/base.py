"""What a matrix estimator is: a module with `estimate(observation, *, options...) -> MixingEstimate`."""

from dataclasses import dataclass
from typing import Any, Literal

from ubss_core.kinds import Array, Progress, no_progress
from ubss_core.stft import Stft


@dataclass(frozen=True)
class Observation:
    """Checked mixtures with at least two channels, none of them dead or repeated."""

    mixtures: Array  # (m, n): the whole recording, float32 or float64, at its own level. Never write to it.
    level: float  # its RMS
    sample_rate: int  # 16 kHz stands in when the caller gave none
    stft: Stft
    n_sources: int | None  # None only for an estimator that counts
    domain: Literal["stft", "time"] = "stft"  # where the caller expects the sources to be sparse
    seed: int = 0
    progress: Progress = no_progress


@dataclass(frozen=True)
class MixingEstimate:
    """An estimator may return columns of any norm, order and sign; `estimate_mixing` tidies them."""

    mixing: Array  # (m, M)
    warnings: tuple[str, ...] = ()  # reasons to doubt it, each with a remedy
    detail: Any = None  # how it was reached, for pages

"""What a matrix estimator is: a module with `estimate(observation, *, options...) -> MixingEstimate`."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.signals.channels import Channels
from ubss_core.signals.directions import in_standard_form
from ubss_core.signals.stft import Stft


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
    wide: bool = False  # the recording was found to be a wide mix


@dataclass(frozen=True)
class MixingEstimate:
    """An estimator may return columns of any norm, order and sign; `estimate_mixing` tidies them."""

    mixing: Any  # what `separate` takes: a pan-pot mix's matrix (m, M), or a `Delayed` for microphones
    warnings: tuple[str, ...] = ()  # reasons to doubt it, each with a remedy
    detail: Any = None  # how it was reached, for pages
    method: str = ""  # the estimator's name, which `estimate_mixing` fills in


def one_direction(channels: Channels, n_sources: int) -> MixingEstimate:
    """Everything heard comes from one direction; any other source asked for gets an unused one."""
    axes = np.linalg.svd(channels.lift)[0]
    turns = np.arange(n_sources) * np.pi / n_sources
    warning = (
        "All channels carry the same sound at different levels: one source, or a mono recording. "
        "There is nothing to separate; use a recording whose sources sit at different positions."
    )
    return MixingEstimate(
        in_standard_form(axes[:, :2] @ np.array([np.cos(turns), np.sin(turns)])), (warning,)
    )

"""What a call asks for, checked, and a first look at its recording."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_seed, as_whole_number
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.errors import InputError
from ubss_core.mixing.fit import Fit, check_fit
from ubss_core.signals.recording import Recording
from ubss_core.signals.shifting import delayed
from ubss_core.signals.stft import Stft

Domain = Literal["stft", "time"]


@dataclass(frozen=True)
class Request:
    recording: Recording
    n_sources: int | None
    domain: Domain
    stft: Stft
    seed: int
    fit: Fit | None = None  # how the recording was mixed, once that is measured
    offsets: Array | None = None  # (m,) samples by which each channel was moved to make `recording`

    @property
    def from_microphones(self) -> bool:
        """Or spread as if it were: no matrix describes it."""
        return self.fit is not None and self.fit.kind in ("spaced", "reverberant", "wide")


def checked(
    mixtures: ArrayLike,
    sample_rate: int | None,
    n_sources: int | None,
    domain: Domain,
    window_ms: float,
    overlap: float,
    window: str,
    seed: int,
) -> Request:
    seed = as_seed(seed)
    if domain not in ("stft", "time"):
        raise InputError(f'Unknown domain {domain!r}. Choose "stft" or "time".', "domain")
    if domain == "stft" and sample_rate is None:
        raise InputError('Give the sample rate in Hz, or use domain="time".', "sample_rate")
    if n_sources is not None:
        n_sources = as_whole_number(n_sources, "n_sources")
        limits.check_source_count(n_sources)
    recording = Recording.of(mixtures, sample_rate)
    stft = Stft.of(recording.sample_rate or PAPER_RATE, window_ms, overlap, window)
    return Request(recording, n_sources, domain, stft, seed)


def measured(request: Request) -> Request:
    """With its recording's fit, if it is sound."""
    if request.domain == "time":
        return request
    return replace(request, fit=check_fit(request.recording.mixtures, request.recording.sample_rate))


def aligned(request: Request, *, may_be_panned: bool) -> Request:
    """With channels that its fit found out of step brought into step, and measured again.

    A small skew is mended only for the sake of a pan-pot model. Any other model has delays of its own.
    """
    if request.fit is None:
        return request
    given, rate = request.recording.mixtures, request.recording.sample_rate
    mixtures, fit, offsets = given, request.fit, np.zeros(len(given))
    out_of_step = fit.kind == "out-of-step"
    for kind in ("out-of-step", "spaced") if may_be_panned else ("out-of-step",):
        if fit.kind == kind and fit.offsets:
            offsets += fit.offsets
            offsets -= offsets.min()
            # A file that ended early was padded with zeros, so that is where the common part ends.
            ends = given.shape[1] - np.argmax(given[:, ::-1] != 0, axis=1)
            length = np.min(ends - offsets) if out_of_step else given.shape[1]
            mixtures = delayed(given, -offsets, max(int(length), 1))
            fit = check_fit(mixtures, rate)
    if not offsets.any():
        return request
    return replace(request, recording=Recording.of(mixtures, rate), fit=fit, offsets=offsets)

"""The stages in order: mixtures -> spatial model -> source model -> images."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ubss_core import metrics
from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals, as_whole_number
from ubss_core.base.defaults import PAPER_RATE, PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.base.threads import one_blas_thread
from ubss_core.methods import (
    BEST_MIXING_METHOD,
    BEST_SEPARATOR,
    MIXING_METHODS,
    SEPARATORS,
    Method,
    check_options,
    look_up,
)
from ubss_core.mixing.base import MixingEstimate, Observation, one_direction
from ubss_core.mixing.fit import check_fit
from ubss_core.separation import Separation
from ubss_core.separators.running import Job, run_panned
from ubss_core.signals.directions import angles, in_standard_form
from ubss_core.signals.recording import Recording
from ubss_core.signals.stft import Samples, Stft
from ubss_core.spatial.panned import Panned, as_matrix

Domain = Literal["stft", "time"]

ESTIMATING_SHARE = 0.1  # of the progress bar
CENTRED_DEGREES = 0.1


@dataclass(frozen=True)
class Request:
    """What both stages are asked, checked."""

    recording: Recording
    n_sources: int | None
    domain: Domain
    stft: Stft
    seed: int


@one_blas_thread()
def separate(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    mixing: ArrayLike | None = None,
    mixing_method: str = BEST_MIXING_METHOD,
    method: str | None = None,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    references: ArrayLike | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Separation:
    """Separate mixtures (m, n) into sources (M, n).

    mixing: a known matrix (m, M), used as given. Otherwise `mixing_method` estimates it.
    method: a name in `SEPARATORS`. The default is `wiener-net`, or `ggd-mmse` with `domain="time"`.
    references: the true sources (M, n). Only the oracles are shown them.
    options: go to whichever of the two methods takes them, such as `epsilon` or `beta_init`.
    """
    # 1. Check the input, and choose the methods.
    request = _checked(mixtures, sample_rate, n_sources, domain, window_ms, overlap, window, seed)
    recording = request.recording
    separator = look_up(SEPARATORS, method or BEST_SEPARATOR[domain])
    estimator = look_up(MIXING_METHODS, mixing_method)
    separator.check(Panned.kind, domain, has_truth=references is not None)
    check_options(options, separator, *([estimator] if mixing is None else []))

    # 2. The spatial model: how each source reaches the channels.
    estimate, fit = None, None
    if mixing is None:
        estimate = _estimate(request, estimator, options, part_of(progress, 0, ESTIMATING_SHARE))
        spatial = Panned(estimate.mixing)
        if domain == "stft":
            fit = check_fit(recording.mixtures, recording.sample_rate)
    else:
        spatial = _given(request, mixing)

    # 3. The source model, and the images under it.
    truth = (
        _references(references, spatial, recording, in_order=mixing is not None) if separator.oracle else None
    )
    prepare = partial(separator.load(), **separator.own(options))
    job = Job(
        prepare, request.stft if domain == "stft" else Samples(), separator.own_stft, request.seed, truth
    )
    parts, model = run_panned(job, recording, spatial.matrix, part_of(progress, ESTIMATING_SHARE, 1))

    # 4. What is left over.
    residual = parts.mixed(-np.ones(len(parts.sources)))
    residual += recording.mixtures
    return Separation(parts, residual, recording.sample_rate, spatial, separator.name, model, estimate, fit)


@one_blas_thread()
def estimate_mixing(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    method: str = BEST_MIXING_METHOD,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> MixingEstimate:
    """Estimate the matrix (m, M) blindly from mixtures (m, n), as unit columns in a stable order and sign.

    With `n_sources=None` the sources are counted. `options` go to the method, such as `epsilon` for `ssd`.
    """
    request = _checked(mixtures, sample_rate, n_sources, domain, window_ms, overlap, window, seed)
    estimator = look_up(MIXING_METHODS, method)
    check_options(options, estimator)
    return _estimate(request, estimator, options, progress)


def _checked(
    mixtures: ArrayLike,
    sample_rate: int | None,
    n_sources: int | None,
    domain: Domain,
    window_ms: float,
    overlap: float,
    window: str,
    seed: int,
) -> Request:
    seed = as_whole_number(seed, "seed")
    if seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}.", "seed")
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


def _estimate(
    request: Request, estimator: Method, options: dict[str, Any], progress: Progress
) -> MixingEstimate:
    mixtures, channels = request.recording.mixtures, request.recording.channels
    channels.refuse_identical()
    if len(channels.kept) == 1:
        return one_direction(channels, request.n_sources or 1)
    observation = Observation(
        mixtures if len(channels.kept) == len(mixtures) else mixtures[channels.kept],
        channels.level,
        request.recording.sample_rate or PAPER_RATE,
        request.stft,
        request.n_sources,
        request.domain,
        request.seed,
    )
    if request.n_sources is None and not estimator.counts:
        counted = MIXING_METHODS[BEST_MIXING_METHOD].load()(observation)
        observation = replace(observation, n_sources=counted.mixing.shape[1])
    found: MixingEstimate = estimator.load()(
        replace(observation, progress=progress), **estimator.own(options)
    )
    return replace(found, mixing=in_standard_form(channels.lift @ found.mixing))


def _given(request: Request, mixing: ArrayLike) -> Panned:
    n_channels = len(request.recording.mixtures)
    matrix = as_matrix(mixing, n_channels, request.n_sources)
    # With a centred column, identical channels may be that one source, alone.
    if angles(np.ones((n_channels, 1)), matrix).min() > CENTRED_DEGREES:
        request.recording.channels.refuse_identical()
    return Panned(matrix)


def _references(references: Any, spatial: Panned, recording: Recording, *, in_order: bool) -> Array:
    """An oracle's true sources (M, n), in the order of the matrix's columns."""
    truth = as_signals(references, "references", "sources")
    shape = (spatial.matrix.shape[1], recording.mixtures.shape[1])
    if truth.shape != shape:
        raise InputError(
            f"An oracle needs the true sources as `references`, shaped {shape}, not {truth.shape}. "
            "If the count is wrong, give n_sources.",
            "references",
        )
    if in_order:
        return truth
    # An estimate's columns have their own order, sign and length. Least squares gives the true columns.
    true_matrix = np.linalg.lstsq(truth @ truth.T, truth @ recording.mixtures.T)[0].T
    order = metrics.pair_columns(spatial.matrix, true_matrix)
    gains = np.sum(spatial.matrix * true_matrix[:, order], axis=0)
    return gains[:, None] * truth[order]

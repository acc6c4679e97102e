"""The first stage: how each source reaches the channels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE, PAPER_WINDOW_MS
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.methods import (
    BEST_MIXING_METHOD,
    BEST_ROOM_MIXING_METHOD,
    MIXING_METHODS,
    PANNED,
    Method,
    check_options,
)
from ubss_core.mixing import fastica
from ubss_core.mixing.base import MixingEstimate, Observation, one_direction
from ubss_core.mixing.cancellation import cancels
from ubss_core.mixing.fit import as_wide
from ubss_core.pipeline.request import Domain, Request, aligned, checked, measured
from ubss_core.plugins.naming import Choice, resolve
from ubss_core.plugins.running import run_own_estimator
from ubss_core.signals.channels import Channels
from ubss_core.signals.directions import angles, in_standard_form, unit_columns
from ubss_core.spatial.delayed import Delayed
from ubss_core.trust.doubts import doubts

AGREEING_DEGREES = 1.5  # a column that is off by less costs little


@one_blas_thread()
def estimate_mixing(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    method: Choice | None = None,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    inspect: bool = True,
    progress: Progress = no_progress,
    **options: Any,
) -> MixingEstimate:
    """Estimate the mixing blindly from mixtures (m, n). With `n_sources=None` the sources are counted.

    A pan-pot mix gives a matrix (m, M) of unit columns in a stable order and sign, and microphones give a
    `Delayed`. `options` go to the method, such as `epsilon` for `ssd`. `inspect` is as for `separate`.
    """
    request = checked(mixtures, sample_rate, n_sources, domain, window_ms, overlap, window, seed)
    named = resolve(MIXING_METHODS, method) if method else None
    if inspect:
        request = aligned(measured(request), may_be_panned=named is None or named.models == PANNED)
    estimator = named or best_estimator(request.from_microphones)
    check_options(options, estimator)
    found = estimated(request, estimator, options, progress, chosen_for_user=named is None)
    if named is None:
        request, found = widened_if_needed(request, found)
    return replace(found, warnings=doubts(request.fit, found, panned=not isinstance(found.mixing, Delayed)))


def best_estimator(for_microphones: bool) -> Method:
    return MIXING_METHODS[BEST_ROOM_MIXING_METHOD if for_microphones else BEST_MIXING_METHOD]


def estimated(
    request: Request, estimator: Method, options: dict[str, Any], progress: Progress, *, chosen_for_user: bool
) -> MixingEstimate:
    """The estimator's result for all channels. One that the user didn't name may give way to FastICA."""
    mixtures, channels = request.recording.mixtures, request.recording.channels
    panned = estimator.models == PANNED
    if not panned and request.domain == "time":
        raise InputError(f"{estimator.name} works only in the STFT domain. Use that.", "domain")
    channels.refuse_identical()
    if len(channels.kept) == 1:
        found = replace(one_direction(channels, request.n_sources or 1), method=estimator.name)
        return found if panned else replace(found, mixing=Delayed.of_levels(found.mixing))
    observation = Observation(
        mixtures if len(channels.kept) == len(mixtures) else mixtures[channels.kept],
        channels.level,
        request.recording.sample_rate or PAPER_RATE,
        request.stft,
        request.n_sources,
        request.domain,
        request.seed,
        wide=request.fit is not None and request.fit.kind == "wide",
    )
    if request.n_sources is None and not estimator.counts:
        counted = best_estimator(not panned).load()(observation)
        observation = replace(observation, n_sources=counted.mixing.shape[1])
    run = partial(run_own_estimator, estimator) if estimator.function else estimator.load()
    found = run(replace(observation, progress=progress), **estimator.own(options))
    # Samples that aren't sparse show no peaks, but with a channel for each source, independence is enough.
    if chosen_for_user and request.domain == "time" and fastica.suits_better(observation, found):
        estimator, found = MIXING_METHODS["fastica"], fastica.estimate(observation)
    if (
        found.warnings
        and panned
        and request.domain == "stft"
        and not (estimator.function or estimator.counts)
    ):
        found = _with_second_opinion(found, observation)
    return replace(found, mixing=_lifted(found.mixing, channels), method=estimator.name)


def _with_second_opinion(found: MixingEstimate, observation: Observation) -> MixingEstimate:
    """Noise makes the papers' estimators doubt a good matrix, and their remedies can't mend a wrong count."""
    best = best_estimator(False).load()(observation)
    if best.warnings:
        return replace(found, warnings=best.warnings)
    if angles(best.mixing, found.mixing).min(axis=1).max() < AGREEING_DEGREES:
        return replace(found, warnings=())
    return found


def widened_if_needed(request: Request, found: MixingEstimate) -> tuple[Request, MixingEstimate]:
    """If the estimated matrix would make the outputs cancel, the recording is a wide mix after all."""
    recording, fit = request.recording, request.fit
    if fit is None or not fit.fits or isinstance(found.mixing, Delayed):
        return request, found
    passed_already = fit.cancellation_tested and request.n_sources is None
    if passed_already or not cancels(recording.mixtures, recording.sample_rate or PAPER_RATE, found.mixing):
        return request, found
    request = replace(request, fit=as_wide(fit))
    return request, estimated(request, best_estimator(True), {}, no_progress, chosen_for_user=True)


def _lifted(mixing: Array | Delayed, channels: Channels) -> Array | Delayed:
    """From the independent channels to all of them. A repeated channel has the delays of its original."""
    if isinstance(mixing, Delayed):
        originals = np.abs(channels.lift).argmax(axis=1)
        return Delayed(unit_columns(channels.lift @ mixing.gains), mixing.delays[originals])
    return in_standard_form(channels.lift @ mixing)

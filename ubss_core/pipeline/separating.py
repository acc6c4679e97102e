"""`separate`: all the stages, in order."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE, PAPER_WINDOW_MS
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.base.threads import one_blas_thread
from ubss_core.methods import (
    ANY,
    BEST_ROOM_SEPARATOR,
    BEST_SEPARATOR,
    MIXING_METHODS,
    SEPARATORS,
    Method,
    check_options,
)
from ubss_core.pipeline.estimating import best_estimator, estimated, widened_if_needed
from ubss_core.pipeline.references import true_images, true_sources
from ubss_core.pipeline.request import Domain, Request, aligned, checked, measured
from ubss_core.plugins.naming import Choice, resolve
from ubss_core.plugins.running import run_own_separator
from ubss_core.separation import Separation
from ubss_core.separators.running import ROOM_PIECES, Task, run_in_room, run_panned
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.directions import angles
from ubss_core.signals.stft import Samples
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.full_rank import FullRank
from ubss_core.spatial.images import DenseImages, Images, PannedImages, ShiftedImages
from ubss_core.spatial.models import SpatialModel, as_spatial
from ubss_core.spatial.panned import Panned

ESTIMATING_SHARE = 0.1  # of the progress bar
CENTRED_DEGREES = 0.1


@one_blas_thread()
def separate(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    mixing: ArrayLike | SpatialModel | None = None,
    mixing_method: Choice | None = None,
    method: Choice | None = None,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    references: ArrayLike | None = None,
    inspect: bool = True,
    progress: Progress = no_progress,
    **options: Any,
) -> Separation:
    """Separate mixtures (m, n). What is left as None is chosen to suit the recording.

    mixing: a known matrix (m, M) or spatial model, used as given. Otherwise `mixing_method` estimates it.
    method: a name in `SEPARATORS`, or your own function. A pan-pot mix gets `wiener-net`, microphones get
        `room-net`, and `domain="time"` gets `ggd-mmse`.
    references: the true sources (M, n), or their images (M, m, n). Only the oracles are shown them.
        A notebook shows the result's scores against them.
    inspect: False takes the recording for a pan-pot mix without looking, as suits one that you mixed.
    options: go to whichever of the two methods takes them, such as `epsilon` or `beta_init`.
    """
    # 1. Check the input, and see what it already settles.
    request = checked(mixtures, sample_rate, n_sources, domain, window_ms, overlap, window, seed)
    recording = request.recording
    named_separator = resolve(SEPARATORS, method) if method else None
    named_estimator = resolve(MIXING_METHODS, mixing_method) if mixing_method else None
    is_oracle = named_separator is not None and named_separator.oracle
    truth = true_images(references, recording) if is_oracle else None
    spatial = _given(request, mixing, truth)
    kind = _settled_kind(spatial, named_separator, named_estimator)
    if named_separator:
        named_separator.check(kind, domain, has_truth=references is not None)

    # 2. Look at the recording, and choose the methods that suit it.
    accepted = named_separator.models if named_separator else ANY
    if kind:
        accepted = (kind,)
    if inspect:
        request = measured(request)
    if not is_oracle:  # its references are on the channels' own clocks
        request = aligned(request, may_be_panned=Panned.kind in accepted)
    in_room = Panned.kind not in accepted or (request.from_microphones and Delayed.kind in accepted)
    separator = named_separator or SEPARATORS[BEST_ROOM_SEPARATOR if in_room else BEST_SEPARATOR[domain]]
    separator.check(kind, domain)
    estimator = None
    has_all_it_needs = separator.takes_count and request.n_sources and not named_estimator
    if spatial is None and separator.models and not has_all_it_needs:
        estimator = (
            MIXING_METHODS[separator.own_mixing]
            if separator.paired
            else named_estimator or best_estimator(in_room)
        )
    check_options(options, separator, *([estimator] if estimator else []))

    # 3. The spatial model: how each source reaches the channels.
    estimate = None
    if estimator:
        chosen = named_estimator is None and not separator.paired
        estimate = estimated(
            request, estimator, options, part_of(progress, 0, ESTIMATING_SHARE), chosen_for_user=chosen
        )
        if chosen and named_separator is None:
            request, estimate = widened_if_needed(request, estimate)
            separator = SEPARATORS[BEST_ROOM_SEPARATOR] if request.from_microphones else separator
        spatial = estimate.mixing if isinstance(estimate.mixing, Delayed) else Panned(estimate.mixing)

    # 4. The source model, and the images under it.
    if spatial and is_oracle and truth is None:
        truth = true_sources(references, spatial, recording, in_order=estimate is None)
    separating, model = part_of(progress, ESTIMATING_SHARE, 1), None
    if separator.function:
        offered = {"seed": request.seed, "progress": separating, "window_ms": window_ms}
        count = spatial.shape[1] if spatial else request.n_sources
        assert count
        found, spatial = run_own_separator(
            separator, request.recording, spatial, count, in_room, offered, separator.own(options)
        )
    else:
        prepare = partial(separator.load(), **separator.own(options))
        transform = request.stft if domain == "stft" else Samples()
        task = Task(prepare, transform, separator.own_stft, request.seed, truth)
        found, spatial, model = _run(task, request, spatial, separator.learns_room, separating)

    # 5. Back onto each channel's own clock, and what is left over.
    parts: Images = found
    offsets: tuple[float, ...] = ()
    if request.offsets is not None:
        parts = ShiftedImages(found, request.offsets, recording.mixtures.shape[1])
        offsets = tuple((request.offsets / recording.sample_rate).tolist())
    residual = parts.mixed(-np.ones(len(parts)))
    residual += recording.mixtures
    return Separation(
        parts,
        residual,
        recording.sample_rate,
        spatial,
        separator.name,
        model,
        estimate,
        request.fit,
        offsets,
        references,
    )


def _given(request: Request, mixing: Any, images: Array | None) -> SpatialModel | None:
    """The caller's spatial model, or that of an oracle's true images."""
    n_channels = len(request.recording.mixtures)
    if images is not None:
        return FullRank.of(fitting_excerpt(images, ROOM_PIECES), request.recording.sample_rate or PAPER_RATE)
    if mixing is None:
        return None
    spatial = as_spatial(mixing, n_channels, request.n_sources)
    # With a centred column, identical channels may be that one source, alone.
    centred = (
        isinstance(spatial, Panned)
        and angles(np.ones((n_channels, 1)), spatial.matrix).min() <= CENTRED_DEGREES
    )
    if not centred:
        request.recording.channels.refuse_identical()
    return spatial


def _settled_kind(
    spatial: SpatialModel | None, separator: Method | None, estimator: Method | None
) -> str | None:
    """The kind of spatial model that the caller has given or asked for, if any."""
    if spatial:
        return spatial.kind
    if estimator is None or (separator and separator.paired and separator.own_mixing == estimator.name):
        return None
    return estimator.models[0]


def _run(
    task: Task, request: Request, spatial: SpatialModel | None, learns_room: bool, progress: Progress
) -> tuple[PannedImages | DenseImages, SpatialModel, Any]:
    """The images, their spatial model, and whatever the separator learned."""
    recording = request.recording
    if isinstance(spatial, Panned):
        panned, model = run_panned(task, recording, spatial.matrix, progress)
        return panned, spatial, model
    recording.channels.refuse_identical()
    count = spatial.shape[1] if spatial else request.n_sources or len(recording.channels.kept)
    dense, model = run_in_room(task, recording, spatial, count, progress)
    if learns_room or spatial is None:
        spatial = FullRank.of(fitting_excerpt(dense.images, ROOM_PIECES), recording.sample_rate or PAPER_RATE)
    return dense, spatial, model

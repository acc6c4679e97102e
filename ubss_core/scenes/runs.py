"""From settings to results: mix the scene, estimate its spatial model, separate and score."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from ubss_core import metrics, pipeline
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_mixtures
from ubss_core.base.progress import Progress, no_progress
from ubss_core.mixing.base import MixingEstimate
from ubss_core.mixing.fit import check_fit
from ubss_core.pipeline.request import aligned, checked
from ubss_core.scenes.arguments import (
    TRANSFORM_FIELDS,
    estimator_arguments,
    fields,
    finds_its_own_mixing,
    needs_estimate,
    separator_arguments,
)
from ubss_core.scenes.rooms import simulate
from ubss_core.scenes.scene import Scene, add_noise, mix
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import CLIP_RATE, load_sources, title
from ubss_core.scenes.uploads import NO_UPLOADS, Upload, Uploads, gather
from ubss_core.separation import Separation
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.images import Images
from ubss_core.spatial.panned import Panned
from ubss_core.trust.doubts import doubts

MATRIX_IN_A_ROOM = (
    "This method takes the room for a pan-pot mix, with one real matrix for all frequencies. Delays and "
    "echoes break that, so expect poorly separated outputs. Use a model with delays."
)


@dataclass(frozen=True)
class Outcome:
    """One run. With ground truth, `sources` and `image` are in the true sources' order."""

    scene: Scene
    separation: Separation
    estimate: MixingEstimate | None  # None with the true matrix, or for a method that has no spatial model
    scores: metrics.Scores | None  # in the scene's `measure`; None without ground truth
    seconds: float  # the separator's own time

    @property
    def names(self) -> tuple[str, ...]:
        return source_names(self.scene, len(self.separation.parts))

    @property
    def order(self) -> Array:
        """The separation's output for each of `names`, or -1 if none was left for it."""
        return self.scores.order if self.scores else np.arange(len(self.separation.parts))

    @property
    def sources(self) -> Array:
        """Each estimate in mono, (M, n)."""
        return self.scores.matched if self.scores else self.separation.sources

    def image(self, source: int) -> Array:
        """An estimate as the channels heard it, (m, n)."""
        output = self.order[source]
        return self.separation.parts.image(output) if output >= 0 else np.zeros_like(self.scene.mixtures)

    def heard(self, source: int) -> Array:
        return as_heard(self.scene, self.separation.parts, self.scores, source)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self.scene.room and not self.separation.separated:
            return (MATRIX_IN_A_ROOM,)
        found, count = len(self.separation.parts), len(self.names)
        if found < count:
            return (
                f"{self.separation.method} gave {found} outputs for {count} sources, from "
                f"{len(self.scene.mixtures)} channels. Add channels, or use a method that needs fewer.",
            )
        if self.scores:  # which say more than an estimate of the quality does
            return doubts(None, self.estimate)
        return self.separation.warnings


def source_names(scene: Scene, count: int) -> tuple[str, ...]:
    return scene.names or tuple(f"Source {i + 1}" for i in range(count))


def build_scene(settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress) -> Scene:
    own = gather(settings.audio_keys, uploads)
    rate = max((upload.sample_rate for upload in own.values()), default=CLIP_RATE)
    if settings.recording:
        excerpt = as_mixtures(own[settings.recording].excerpt(settings.start, settings.seconds), rate)
        return Scene(excerpt, rate, fit=check_fit(excerpt, rate))
    built_in = [key for key in settings.sources if key not in own]
    clips = iter(load_sources(built_in, settings.seconds, settings.seed))
    names, rows = [], []
    for key in settings.sources:
        if key in own:
            part, start = own[key], settings.start
        else:
            part, start = Upload(title(key), next(clips)[None], CLIP_RATE), 0
        names.append(part.name)
        rows.append(part.as_source(start, settings.seconds, rate))
    sources, matrix = np.array(rows), np.array(settings.matrix)
    if settings.room:
        return replace(in_room(sources, rate, settings, progress), names=_distinct(names))
    mixtures = mix(sources, matrix, snr_db=settings.snr_db, seed=settings.seed)
    return Scene(mixtures, rate, sources, matrix, _distinct(names))


def in_room(sources: Array, sample_rate: int, settings: Settings, progress: Progress = no_progress) -> Scene:
    """Sources (M, n) played in the settings' room, with their noise."""
    assert settings.room is not None
    images = simulate(sources, sample_rate, settings.room, progress)
    mixtures = add_noise(images.sum(axis=0), settings.snr_db, settings.seed)
    return Scene(mixtures, sample_rate, sources, images=images, room=settings.room)


def in_step(settings: Settings, scene: Scene) -> Scene:
    """A recording with its channels aligned, as the pipeline aligns them. Other scenes are in step."""
    request = checked(scene.mixtures, scene.sample_rate, None, **fields(settings, *TRANSFORM_FIELDS, "seed"))
    request = aligned(replace(request, fit=scene.fit), may_be_panned=settings.model == Panned.kind)
    return replace(scene, mixtures=request.recording.mixtures, fit=request.fit)


def estimate_matrix(settings: Settings, scene: Scene, progress: Progress = no_progress) -> MixingEstimate:
    """The blind estimate, whatever `true_matrix` says."""
    keywords = estimator_arguments(settings)
    return pipeline.estimate_mixing(
        scene.mixtures, scene.sample_rate, inspect=bool(settings.recording), progress=progress, **keywords
    )


def working_matrix(scene: Scene, estimate: MixingEstimate | None) -> Any:
    """What the separator is given, a matrix (m, M) or a `Delayed`: the estimate, or with None the true one.

    An estimate is put in the true sources' order and sign where those are known. That only relabels it,
    so that a source keeps its name, its colour and its initial values on every page.
    """
    if estimate is None:
        return scene.room.direct_sound() if scene.room else scene.mixing
    found = estimate.mixing
    if scene.room and isinstance(found, Delayed):
        return scene.room.in_order(found)
    if scene.mixing is None or isinstance(found, Delayed):
        return found
    return metrics.align_mixing(scene.mixing, found)


def run(settings: Settings, scene: Scene, progress: Progress = no_progress, **watchers: Any) -> Outcome:
    """Estimate the spatial model if the method needs that, then separate and score."""
    estimate = estimate_matrix(settings, scene) if needs_estimate(settings) else None
    return separate(settings, scene, estimate, progress, **watchers)


def separate(
    settings: Settings,
    scene: Scene,
    estimate: MixingEstimate | None,
    progress: Progress = no_progress,
    **watchers: Any,
) -> Outcome:
    """Separate and score. `watchers`, such as `on_iteration`, go to the separator."""
    began, is_given = perf_counter(), not finds_its_own_mixing(settings)
    separation = pipeline.separate(
        scene.mixtures,
        scene.sample_rate,
        mixing=working_matrix(scene, estimate) if is_given else None,
        references=scene.references,
        inspect=bool(settings.recording),
        progress=progress,
        **separator_arguments(settings),
        **watchers,
    )
    seconds = perf_counter() - began
    if is_given:
        separation = replace(separation, estimate=estimate)
    if scene.room and isinstance(separation.spatial, Panned):  # which is right for crossed microphones
        separation = replace(separation, fit=check_fit(scene.mixtures, scene.sample_rate))
    return Outcome(scene, separation, separation.estimate, scores_of(scene, separation.parts), seconds)


def scores_of(scene: Scene, found: Images) -> metrics.Scores | None:
    """In the scene's `measure`. None without ground truth."""
    if scene.images is not None:
        return _room_scores(scene.images, np.array([found.image(i) for i in range(len(found))]))
    return None if scene.sources is None else metrics.score(scene.sources, found.sources)


def as_heard(scene: Scene, found: Images, scores: metrics.Scores | None, source: int) -> Array:
    """An estimate for a listener: its image (2, n) if the scene has two channels, and else in mono (n,)."""
    if len(scene.mixtures) != 2:
        return scores.matched[source] if scores else found.sources[source]
    output = scores.order[source] if scores else source
    return found.image(output) if output >= 0 else np.zeros_like(scene.mixtures)


def _room_scores(truth: Array, found: Array) -> metrics.Scores:
    """By `sdr_of_images`. `matched` is in each source's loudest channel."""
    order, sdr = metrics.pair_images(truth, found)
    matched = np.zeros((len(truth), truth.shape[2]))
    for source, output in enumerate(order):
        if output >= 0:
            matched[source] = found[output, np.sum(truth[source] ** 2, axis=1).argmax()]
    return metrics.Scores(order, matched, float(np.nanmean(sdr)), sdr)


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(
        f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name
        for i, name in enumerate(names)
    )

"""From settings to results: mix the scene, estimate its matrix, separate and score."""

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
from ubss_core.scenes.arguments import estimator_arguments, separator_arguments
from ubss_core.scenes.rooms import simulate
from ubss_core.scenes.scene import Scene, add_noise, mix
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import CLIP_RATE, load_sources, title
from ubss_core.scenes.uploads import NO_UPLOADS, Upload, Uploads, gather
from ubss_core.separation import Separation, doubts


@dataclass(frozen=True)
class Outcome:
    """One run. With ground truth, the estimates are in the true sources' order and sign."""

    scene: Scene
    separation: Separation
    estimate: MixingEstimate | None  # None with the true matrix
    scores: metrics.Scores | None  # None without ground truth
    seconds: float  # the separator's own time

    @property
    def names(self) -> tuple[str, ...]:
        return source_names(self.scene, len(self.separation.sources))

    @property
    def warnings(self) -> tuple[str, ...]:
        return doubts(self.scene.fit, self.estimate)


def source_names(scene: Scene, count: int) -> tuple[str, ...]:
    return scene.names or tuple(f"Source {i + 1}" for i in range(count))


def build_scene(settings: Settings, uploads: Uploads = NO_UPLOADS) -> Scene:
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
        return replace(in_room(sources, rate, settings), names=_distinct(names))
    mixtures = mix(sources, matrix, snr_db=settings.snr_db, seed=settings.seed)
    return Scene(mixtures, rate, sources, matrix, _distinct(names))


def in_room(sources: Array, sample_rate: int, settings: Settings) -> Scene:
    """Sources (M, n) played in the settings' room, with their noise."""
    assert settings.room is not None
    images = simulate(sources, sample_rate, settings.room)
    return Scene(
        add_noise(images.sum(axis=0), settings.snr_db, settings.seed), sample_rate, sources, images=images
    )


def estimate_matrix(settings: Settings, scene: Scene, progress: Progress = no_progress) -> MixingEstimate:
    """The blind estimate, whatever `true_matrix` says."""
    keywords = estimator_arguments(settings)
    return pipeline.estimate_mixing(
        scene.mixtures, scene.sample_rate, inspect=False, progress=progress, **keywords
    )


def working_matrix(scene: Scene, estimate: MixingEstimate | None) -> Array:
    """The matrix that the separator is given, (m, M): the estimate, or with None the true one.

    An estimate is put in the true columns' order and sign where those are known. That only relabels it,
    so that a source keeps its name, its colour and its initial values on every page.
    """
    if estimate is None:
        assert scene.mixing is not None
        return scene.mixing
    if scene.mixing is None:
        return estimate.mixing
    return metrics.align_mixing(scene.mixing, estimate.mixing)


def separate(
    settings: Settings,
    scene: Scene,
    estimate: MixingEstimate | None,
    progress: Progress = no_progress,
    **watchers: Any,
) -> Outcome:
    """Separate and score. `watchers`, such as `on_iteration`, go to the separator."""
    began = perf_counter()
    separation = pipeline.separate(
        scene.mixtures,
        scene.sample_rate,
        mixing=working_matrix(scene, estimate),
        references=scene.sources,
        inspect=False,
        progress=progress,
        **separator_arguments(settings),
        **watchers,
    )
    seconds = perf_counter() - began
    scores = None if scene.sources is None else metrics.score(scene.sources, separation.sources)
    return Outcome(scene, separation, estimate, scores, seconds)


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(
        f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name
        for i, name in enumerate(names)
    )

"""From settings to results. Each stage is cached on just the settings that it depends on."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Semaphore
from time import perf_counter
from types import MappingProxyType
from typing import Any

import numpy as np

from ubss_core import metrics, pipeline
from ubss_core.cache import remember, turn_at
from ubss_core.checks import as_mixtures
from ubss_core.errors import InputError
from ubss_core.kinds import Array, Progress, no_progress, part_of
from ubss_core.methods import MIXING_METHODS, SEPARATORS, Method
from ubss_core.mixing.base import MixingEstimate
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.scene import Scene, mix
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import CLIP_RATE, load_sources, title
from ubss_core.scenes.uploads import Upload, gather

Uploads = Mapping[str, Upload]
NO_UPLOADS: Uploads = MappingProxyType({})

# More runs at once than this would finish no sooner, and each holds up to a few hundred MB.
WORKERS = Semaphore(min((os.cpu_count() or 1) + 1, 4))

SCENE_FIELDS = ("sources", "matrix", "snr_db", "recording", "start", "seconds", "seed")
TRANSFORM_FIELDS = ("domain", "window_ms", "overlap", "window")


@dataclass(frozen=True)
class Outcome:
    """One run. With ground truth, the estimates are in the true sources' order and sign."""

    scene: Scene
    separation: pipeline.Separation
    estimate: MixingEstimate | None  # None with the true matrix
    scores: metrics.Scores | None  # None without ground truth
    seconds: float  # the separator's own time

    @property
    def names(self) -> tuple[str, ...]:
        return source_names(self.scene, len(self.separation.sources))

    @property
    def warnings(self) -> tuple[str, ...]:
        return pipeline.doubts(self.scene.fit, self.estimate)


def source_names(scene: Scene, count: int) -> tuple[str, ...]:
    return scene.names or tuple(f"Source {i + 1}" for i in range(count))


def fields(settings: Settings, *names: str) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in names}


def scene_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same scene. Uploads are named by digest, so it covers them too."""
    return tuple(fields(settings, *SCENE_FIELDS).values())


def run_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same separation."""
    matrix = None if uses_true_matrix(settings) else tuple(estimator_arguments(settings).items())
    return scene_key(settings), matrix, tuple(separator_arguments(settings).items())


def uses_true_matrix(settings: Settings) -> bool:
    return settings.true_matrix and settings.recording is None


def _arguments(settings: Settings, method: Method) -> dict[str, Any]:
    options = [name for name in method.options if name in Settings.model_fields]
    return {"method": method.name} | fields(settings, *TRANSFORM_FIELDS, "seed", *options)


def estimator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `estimate_mixing`."""
    count = settings.n_sources if settings.recording else len(settings.sources)
    return {"n_sources": count} | _arguments(settings, MIXING_METHODS[settings.mixing_method])


def separator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `separate`, besides the matrix."""
    return _arguments(settings, SEPARATORS[settings.method])


def blind_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords with which one call of `separate` does both stages."""
    return (
        estimator_arguments(settings)
        | {"mixing_method": settings.mixing_method}
        | separator_arguments(settings)
    )


def build_scene(settings: Settings, uploads: Uploads = NO_UPLOADS) -> Scene:
    keys = settings.audio_keys
    own = gather(keys, uploads)  # before the cache, so that nobody is shown audio they didn't upload

    def build() -> Scene:
        rate = max((upload.sample_rate for upload in own.values()), default=CLIP_RATE)
        if settings.recording:
            excerpt = as_mixtures(own[settings.recording].excerpt(settings.start, settings.seconds), rate)
            return Scene(excerpt, rate, fit=check_fit(excerpt, rate))
        built_in = [key for key in keys if key not in own]
        clips = iter(load_sources(built_in, settings.seconds, settings.seed))
        parts = [own.get(key) or Upload(title(key), next(clips)[None], CLIP_RATE) for key in keys]
        starts = [settings.start if key in own else 0 for key in keys]
        rows = [p.as_source(start, settings.seconds, rate) for p, start in zip(parts, starts, strict=True)]
        sources, matrix = np.array(rows), np.array(settings.matrix)
        mixtures = mix(sources, matrix, snr_db=settings.snr_db, seed=settings.seed)
        return Scene(mixtures, rate, sources, matrix, _distinct([part.name for part in parts]))

    return remember(("scene", scene_key(settings)), build)


def estimate_matrix(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress
) -> MixingEstimate:
    """The blind estimate, whatever `true_matrix` says."""
    scene, arguments = build_scene(settings, uploads), estimator_arguments(settings)
    return remember(
        ("matrix", scene_key(settings), *arguments.items()),
        lambda: pipeline.estimate_mixing(scene.mixtures, scene.sample_rate, progress=progress, **arguments),
        progress,
    )


def working_matrix(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress
) -> Array:
    """The matrix that the separator is given, (m, M).

    An estimate is put in the true columns' order and sign where those are known. That only relabels it,
    so that a source keeps its name, its colour and its initial values on every page.
    """
    truth = build_scene(settings, uploads).mixing
    if truth is not None and settings.true_matrix:
        return truth
    found = estimate_matrix(settings, uploads, progress).mixing
    return found if truth is None else metrics.align_mixing(truth, found)


def run(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress, **watchers: Any
) -> Outcome:
    """Mix, estimate, separate and score. `watchers`, such as `on_iteration`, fire unless it is cached."""
    gather(settings.audio_keys, uploads)

    def compute() -> Outcome:
        with turn_at(WORKERS, progress):
            return run_afresh(settings, uploads, progress, **watchers)

    return remember(("run", run_key(settings)), compute, progress)


def run_afresh(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress, **watchers: Any
) -> Outcome:
    """`run`, with the separator run again even if its result is cached."""
    scene = build_scene(settings, uploads)
    if SEPARATORS[settings.method].oracle and scene.sources is None:
        raise InputError("An oracle needs the true sources, which a recording lacks. Pick another.", "method")
    matrix = working_matrix(settings, uploads, part_of(progress, 0, 0.15))
    began = perf_counter()
    separation = pipeline.separate(
        scene.mixtures,
        scene.sample_rate,
        mixing=matrix,
        references=scene.sources,
        progress=part_of(progress, 0.15, 1),
        **separator_arguments(settings),
        **watchers,
    )
    seconds = perf_counter() - began
    estimate = None if uses_true_matrix(settings) else estimate_matrix(settings, uploads)
    scores = None if scene.sources is None else metrics.score(scene.sources, separation.sources)
    return Outcome(scene, separation, estimate, scores, seconds)


def bss_scores(
    settings: Settings, outcome: Outcome, progress: Progress = no_progress
) -> metrics.BssEval | None:
    """BSS Eval for the run of these settings; None without ground truth. It is slow, so it is apart."""
    if (truth := outcome.scene.sources) is None:
        return None

    def compute() -> metrics.BssEval:
        with turn_at(WORKERS, progress):
            return metrics.bss_eval(truth, outcome.separation.sources, progress)

    return remember(("bss", run_key(settings)), compute, progress)


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(
        f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name
        for i, name in enumerate(names)
    )

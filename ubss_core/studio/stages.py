"""The stages of `scenes.runs` for the app. Each is cached on just the settings that it depends on."""

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from ubss_core import metrics
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.experiments.sweeps import Figures, figures_of
from ubss_core.image_criteria import ImageScores, image_scores
from ubss_core.methods import SEPARATORS
from ubss_core.mixing.base import MixingEstimate
from ubss_core.pipeline.diagnosis import Diagnosis
from ubss_core.scenes import runs
from ubss_core.scenes.arguments import estimate_key, needs_estimate, run_key, scene_key, uses_true_matrix
from ubss_core.scenes.diagnosing import diagnosed
from ubss_core.scenes.rooms import MAX_REFLECTIONS, Room
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads, gather
from ubss_core.studio.cache import holds, recall, remember
from ubss_core.studio.queues import A_LITTLE, Queue

T = TypeVar("T")

N_CORES = min(os.cpu_count() or 1, 8)  # each run holds up to a few hundred MB
# Two queues, so that a tenth of a second's work never waits behind a network, which uses two cores itself.
QUICK, SLOW = Queue(N_CORES, A_LITTLE), Queue(max(N_CORES // 2, 1))
LONG = Queue(1)  # minutes of work beside the page. A whole file can take a gigabyte
MIXED, ESTIMATED = 0.05, 0.15  # where a run's progress bar stands after those stages
MOST_QUICK_IMAGES = 2_000_000  # mirror images of a room's sources, over all microphones: about half a second
MOST_QUICK_SAMPLES = 1 << 20  # over all channels: eight demo clips. The papers' methods then take about 1 s


def build_scene(settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress) -> Scene:
    gather(settings.audio_keys, uploads)  # before the cache, so that nobody is shown audio they didn't upload
    key, build = ("scene", scene_key(settings)), partial(runs.build_scene, settings, uploads)
    if settings.room and _n_images(settings.room) > MOST_QUICK_IMAGES:
        return in_turn(SLOW, key, build, progress)
    return remember(key, build)


def _n_images(room: Room) -> float:
    """Those of up to n reflections fill an octahedron, whose volume is 4/3 n³."""
    reflections = MAX_REFLECTIONS * room.reverberation / room.reverberation_range()[1]
    return len(room.sources) * len(room.microphones) * 4 / 3 * reflections**3


def scene_in_step(settings: Settings, uploads: Uploads = NO_UPLOADS) -> Scene:
    """The scene as the estimator sees it."""
    scene = build_scene(settings, uploads)
    if not (scene.fit and scene.fit.offsets):
        return scene
    return remember(("in step", scene_key(settings), settings.model), lambda: runs.in_step(settings, scene))


def estimate_matrix(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress
) -> MixingEstimate:
    """The blind estimate, whatever `true_matrix` says."""
    scene = build_scene(settings, uploads)
    return remember(
        ("matrix", estimate_key(settings)), lambda: runs.estimate_matrix(settings, scene, progress), progress
    )


def spatial_model(settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress) -> Any:
    """The matrix or the `Delayed` that a separator is given."""
    estimate = None if uses_true_matrix(settings) else estimate_matrix(settings, uploads, progress)
    return runs.working_matrix(build_scene(settings, uploads), estimate)


def run(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress, **watchers: Any
) -> Outcome:
    """Mix, estimate, separate and score. `watchers`, such as `on_iteration`, fire unless it is cached."""
    gather(settings.audio_keys, uploads)
    key = ("run", run_key(settings))
    with suppress(KeyError):  # before the scene is needed, which the cache may have let go
        return recall(key)
    work = partial(run_afresh, settings, uploads, **watchers)
    return in_turn(_queue_for(settings, uploads, progress), key, work, progress)


def _queue_for(settings: Settings, uploads: Uploads, progress: Progress = no_progress) -> Queue:
    method = SEPARATORS[settings.method]
    # The methods with windows of their own are those that iterate over a whole spectrogram.
    if method.own_stft or method.function:
        return SLOW
    return _queue_by_size(build_scene(settings, uploads, progress))


def _queue_by_size(scene: Scene) -> Queue:
    return QUICK if scene.mixtures.size <= MOST_QUICK_SAMPLES else SLOW


def run_afresh(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress, **watchers: Any
) -> Outcome:
    """`run`, with the separator run again even if its result is cached."""
    scene, estimate = build_scene(settings, uploads, part_of(progress, 0, MIXED)), None
    if needs_estimate(settings):
        estimate = estimate_matrix(settings, uploads, part_of(progress, MIXED, ESTIMATED))
    return runs.separate(settings, scene, estimate, part_of(progress, ESTIMATED, 1), **watchers)


def sweep_figures(settings: Settings, uploads: Uploads) -> Figures:
    """One run of a sweep. Only its figures are kept: every run's audio would push all else out."""

    def work(progress: Progress) -> Figures:
        return figures_of(run_afresh(settings, uploads, progress))

    return in_turn(_queue_for(settings, uploads), ("sweep", run_key(settings)), work, no_progress)


def diagnose(
    settings: Settings, uploads: Uploads = NO_UPLOADS, progress: Progress = no_progress
) -> Diagnosis:
    """For a scene with ground truth."""
    outcome = run(settings, uploads, progress)
    return in_turn(SLOW, ("diagnosis", run_key(settings)), partial(diagnosed, settings, outcome), progress)


def is_diagnosed(settings: Settings) -> bool:
    return holds(("diagnosis", run_key(settings)))


def in_turn(queue: Queue, key: Hashable, work: Callable[[Progress], T], progress: Progress) -> T:
    """The cached value, or else that of `work` once its turn has come."""
    with suppress(KeyError):
        return recall(key)
    return queue.result(key, lambda ticking: remember(key, partial(work, ticking), ticking), progress)


def bss_scores(
    settings: Settings, outcome: Outcome, progress: Progress = no_progress
) -> metrics.BssEval | ImageScores | None:
    """BSS Eval for the run of these settings, of the images in a room; None without ground truth."""
    if (truth := outcome.scene.truth) is None:
        return None
    work: Callable[[Progress], Any] = partial(metrics.bss_eval, truth.sources, outcome.sources)
    if outcome.scene.images is not None:
        work = partial(image_scores, outcome.scene.images, outcome.separation.images)
    return in_turn(_queue_by_size(outcome.scene), ("bss", run_key(settings)), work, progress)

"""What Learn draws, cached, and the starts that it offers EM."""

from functools import partial

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.nullspace import ggd
from ubss_core.plots.views import clustering, learning, steps, whitening
from ubss_core.scenes.arguments import TRANSFORM_FIELDS, fields, model_key, scene_key
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Uploads
from ubss_core.studio import stages
from ubss_core.studio.cache import remember

# Gaussian sources of unequal loudness are wrong enough to be heard, yet EM mends them in about five steps.
FAR_BETA = 0.0
FAR_VARIANCE_FACTORS = (4, 0.25, 2, 0.5, 3, 0.33, 1.5, 0.7)  # one for each possible source


def true_marginals(settings: Settings, uploads: Uploads, unit: float) -> learning.Marginals | None:
    scene = stages.build_scene(settings, uploads)
    key = (*fields(settings, *TRANSFORM_FIELDS, "true_matrix").values(), unit)
    return remember(
        ("marginals", scene_key(settings), key), lambda: learning.true_marginals(settings, scene, unit)
    )


def clustering_steps(
    settings: Settings, uploads: Uploads, progress: Progress = no_progress
) -> clustering.Clustering:
    scene, model = stages.scene_in_step(settings, uploads), stages.spatial_model(settings, uploads, progress)
    return stages.in_turn(
        stages.SLOW,
        ("clustering", model_key(settings), settings.bins),
        partial(clustering.watch, scene, model, settings.bins),
        progress,
    )


def network_steps(settings: Settings, uploads: Uploads, progress: Progress = no_progress) -> list[steps.Step]:
    scene, model = stages.scene_in_step(settings, uploads), stages.spatial_model(settings, uploads, progress)
    return stages.in_turn(
        stages.SLOW, ("network", model_key(settings)), partial(steps.of_network, scene, model), progress
    )


def unmixing(settings: Settings, uploads: Uploads) -> whitening.Unmixing:
    scene = stages.scene_in_step(settings, uploads)
    key = ("unmixing", scene_key(settings), settings.model, settings.count)
    return remember(key, lambda: whitening.unmixing_of(scene, settings.count, settings.seed))


def frozen_at(settings: Settings, model: ggd.Ggd) -> Settings:
    """The settings that separate with this model as it is."""
    return settings.changed(beta_init=model.beta, variance_init=model.variance, n_iter=0)


def random_start(variance: Array, rng: np.random.Generator) -> ggd.Ggd:
    """β from the paper's range, -1 to 9, and σ² within a factor of three of `variance` (M,)."""
    factors = 3 ** rng.uniform(-1, 1, len(variance))
    return ggd.Ggd(rng.uniform(-0.9, 9, len(variance)).round(1), _two_digits(variance * factors))


def from_far(settings: Settings, uploads: Uploads, progress: Progress = no_progress) -> Settings:
    """With a start that leaves EM something to learn. The library's own is already good for audio."""
    scene = stages.build_scene(settings, uploads)
    matrix = stages.spatial_model(settings, uploads, progress)
    typical = 1.0  # EM reports spectra on the scale at which the sources' mean variance is 1
    if settings.domain == "time":  # the variance with which equal sources would give the channels' power
        typical = scene.mixtures.var(axis=1).sum() / np.sum(matrix**2)
    variance = _two_digits(typical * np.array(FAR_VARIANCE_FACTORS[: matrix.shape[1]]))
    return settings.changed(beta_init=np.full(len(variance), FAR_BETA), variance_init=variance)


def _two_digits(values: Array) -> Array:
    """So that a start reads well in the grid and in a link."""
    return np.array([float(f"{value:.2g}") for value in values])

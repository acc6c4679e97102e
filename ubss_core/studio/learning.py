"""EM's result beside the sources that it describes (2009, Fig. 6)."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.nullspace import ggd
from ubss_core.scenes.arguments import TRANSFORM_FIELDS, fields, scene_key, uses_true_matrix
from ubss_core.scenes.runs import working_matrix
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Uploads
from ubss_core.signals.stft import Samples, Stft, real_points
from ubss_core.studio import stages
from ubss_core.studio.cache import remember

HISTOGRAM_BINS, HISTOGRAM_DEVIATIONS = 60, 4
# Gaussian sources of unequal loudness are wrong enough to be heard, yet EM mends them in about five steps.
FAR_BETA = 0.0
FAR_VARIANCE_FACTORS = (4, 0.25, 2, 0.5, 3, 0.33, 1.5, 0.7)  # one for each possible source


@dataclass(frozen=True)
class Marginals:
    """Sources' real points, on the scale that EM reports."""

    fitted: ggd.Ggd  # fitted to them directly
    centres: Array  # (M, bins)
    densities: Array  # (M, bins)


def marginals(settings: Settings, sources: Array, sample_rate: int, unit: float) -> Marginals:
    """For sources (M, n) at the scale of the run's matrix, and EM's `unit`."""
    stft = Stft.of(sample_rate, settings.window_ms, settings.overlap, settings.window)
    points = real_points((stft if settings.domain == "stft" else Samples()).forward(sources)) / unit
    fitted = ggd.fit(points)
    reaches = HISTOGRAM_DEVIATIONS * np.sqrt(np.where(fitted.variance > 0, fitted.variance, 1))
    counts = np.array(
        [np.histogram(p, HISTOGRAM_BINS, (-r, r))[0] for p, r in zip(points, reaches, strict=True)]
    )
    widths = 2 * reaches[:, None] / HISTOGRAM_BINS
    centres = (np.arange(HISTOGRAM_BINS) - (HISTOGRAM_BINS - 1) / 2) * widths
    return Marginals(fitted, centres, counts / widths / points.shape[1])


def true_marginals(settings: Settings, uploads: Uploads, unit: float) -> Marginals | None:
    """None without ground truth."""
    scene = stages.build_scene(settings, uploads)
    if scene.sources is None or scene.mixing is None:
        return None
    # An estimated matrix has unit columns, so its sources carry the true columns' lengths.
    sources = scene.sources * (1 if settings.true_matrix else np.linalg.norm(scene.mixing, axis=0)[:, None])
    key = (*fields(settings, *TRANSFORM_FIELDS, "true_matrix").values(), unit)
    return remember(
        ("marginals", scene_key(settings), key),
        lambda: marginals(settings, sources, scene.sample_rate, unit),
    )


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
    estimate = None if uses_true_matrix(settings) else stages.estimate_matrix(settings, uploads, progress)
    matrix = working_matrix(scene, estimate)
    typical = 1.0  # EM reports spectra on the scale at which the sources' mean variance is 1
    if settings.domain == "time":  # the variance with which equal sources would give the channels' power
        typical = scene.mixtures.var(axis=1).sum() / np.sum(matrix**2)
    variance = _two_digits(typical * np.array(FAR_VARIANCE_FACTORS[: matrix.shape[1]]))
    return settings.changed(beta_init=np.full(len(variance), FAR_BETA), variance_init=variance)


def _two_digits(values: Array) -> Array:
    """So that a start reads well in the grid and in a link."""
    return np.array([float(f"{value:.2g}") for value in values])

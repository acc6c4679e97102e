"""EM's result beside the sources that it describes (2009, Fig. 6)."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace import ggd
from ubss_core.scenes.arguments import TRANSFORM_FIELDS, fields, scene_key
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Uploads
from ubss_core.signals.stft import Samples, Stft, real_points
from ubss_core.studio import stages
from ubss_core.studio.cache import remember

HISTOGRAM_BINS, HISTOGRAM_DEVIATIONS = 60, 4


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
    rounded = [float(f"{value:.2g}") for value in variance * factors]
    return ggd.Ggd(rng.uniform(-0.9, 9, len(variance)).round(1), np.array(rounded))

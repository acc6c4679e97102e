"""EM's result beside the sources that it describes (2009, Fig. 6)."""

from dataclasses import dataclass

import numpy as np

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.mixing.base import MixingEstimate
from ubss_core.nullspace import ggd
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.signals.stft import Samples, Stft, real_points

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


def true_marginals(settings: Settings, scene: Scene, unit: float) -> Marginals | None:
    """None without a true matrix."""
    if scene.sources is None or scene.mixing is None:
        return None
    # An estimated matrix has unit columns, so its sources carry the true columns' lengths.
    sources = scene.sources * (1 if settings.true_matrix else np.linalg.norm(scene.mixing, axis=0)[:, None])
    return marginals(settings, sources, scene.sample_rate, unit)


def history_2006(scene: Scene, estimate: MixingEstimate) -> tuple[Array, Array, Array | None]:
    """`natural-gradient`'s columns and exponents, in the true order, and the true matrix if it applies."""
    columns, exponents = estimate.detail.columns, estimate.detail.exponents
    # With a dead or repeated channel left out, the history is no longer in the true matrix's space.
    if scene.mixing is None or columns.shape[1] != len(scene.mixtures):
        return columns, exponents, None
    order = np.abs(metrics.align_mixing(scene.mixing, columns[-1]).T @ columns[-1]).argmax(axis=1)
    return columns[..., order], exponents[:, order], scene.mixing

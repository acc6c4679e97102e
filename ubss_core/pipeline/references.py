"""The truth that an oracle is shown."""

from typing import Any

import numpy as np

from ubss_core import metrics
from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals
from ubss_core.base.errors import InputError
from ubss_core.signals.recording import Recording
from ubss_core.spatial.models import SpatialModel
from ubss_core.spatial.panned import Panned


def true_images(references: Any, recording: Recording) -> Array | None:
    """The references as images (M, m, n), or None if they are mono sources or absent."""
    if references is None or not len(references) or np.ndim(references[0]) != 2:
        return None
    limits.check_source_count(len(references))
    images = [as_signals(image, "references", "channels") for image in references]
    if any(image.shape != recording.mixtures.shape for image in images):
        raise InputError(
            f"Each true image must have the mixtures' shape, {recording.mixtures.shape}.", "references"
        )
    return np.array(images)


def true_sources(references: Any, spatial: SpatialModel, recording: Recording, *, in_order: bool) -> Array:
    """An oracle's true sources (M, n), in the order of the matrix's columns."""
    if not isinstance(spatial, Panned):
        raise InputError(
            "For microphones, an oracle needs the true images as `references`, (sources, channels, samples).",
            "references",
        )
    truth = as_signals(references, "references", "sources")
    shape = (spatial.matrix.shape[1], recording.mixtures.shape[1])
    if truth.shape != shape:
        raise InputError(
            f"An oracle needs the true sources as `references`, shaped {shape}, not {truth.shape}. "
            "If the count is wrong, give n_sources.",
            "references",
        )
    if in_order:
        return truth
    # An estimate's columns have their own order, sign and length. Least squares gives the true columns.
    true_matrix = np.linalg.lstsq(truth @ truth.T, truth @ recording.mixtures.T)[0].T
    order = metrics.pair_columns(spatial.matrix, true_matrix)
    gains = np.sum(spatial.matrix * true_matrix[:, order], axis=0)
    return gains[:, None] * truth[order]

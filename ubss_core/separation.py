"""The result of a separation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import MixingEstimate
from ubss_core.mixing.fit import Fit
from ubss_core.spatial.images import PannedImages
from ubss_core.spatial.panned import Panned


@dataclass(frozen=True)
class Separation:
    """`images.sum(axis=0) + residual` is the input. Signals are float32 if it was, or if very large."""

    parts: PannedImages  # the images as they are stored
    residual: Array  # (m, n): what no source was given
    sample_rate: int | None
    spatial: Panned  # how the sources reach the channels
    method: str
    model: Any = None  # what the separator learned, such as EM's history
    estimate: MixingEstimate | None = None  # None when the matrix was given
    fit: Fit | None = None  # whether the mixing is instantaneous; measured for audio with no given matrix

    @property
    def sources(self) -> Array:
        """Each source in mono, (M, n)."""
        return self.parts.sources

    @property
    def mixing(self) -> Array:
        """(m, M). `outer(mixing[:, i], sources[i])` is source i's image, at its true level."""
        return self.spatial.matrix

    @property
    def images(self) -> Array:
        """Each source as the channels heard it, (M, m, n). It is built at each use, so keep it."""
        images = np.empty((len(self.sources), *self.residual.shape), self.sources.dtype)
        for source in range(len(images)):
            images[source] = self.parts.image(source)
        return images

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the result, each with a remedy."""
        return doubts(self.fit, self.estimate)

    def remix(self, gains: ArrayLike, residual_gain: float = 1.0) -> Array:
        """The recording (m, n) with each source times its gain (M,). Gains of 1 give the input back."""
        count = len(self.sources)
        factors = np.asarray(gains)
        if factors.shape != (count,) or factors.dtype.kind not in "fiub" or not np.isfinite(factors).all():
            raise InputError(
                f"Give one finite gain for each of the {count} sources; 1 keeps its level.", "gains"
            )
        return self.parts.mixed(factors) + residual_gain * self.residual


def doubts(fit: Fit | None, estimate: MixingEstimate | None) -> tuple[str, ...]:
    """A recording that doesn't fit the model explains whatever else went wrong, so that is said alone."""
    if fit and not fit.fits:
        return (fit.message,)
    return estimate.warnings if estimate else ()

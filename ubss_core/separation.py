"""The result of a separation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.base.limits import check_memory
from ubss_core.mixing.base import MixingEstimate
from ubss_core.mixing.fit import Fit
from ubss_core.spatial.images import DenseImages, Images
from ubss_core.spatial.models import SpatialModel
from ubss_core.spatial.panned import Panned
from ubss_core.trust.doubts import doubts, misfit, quality_doubts
from ubss_core.trust.quality import Quality, judged

NOTICEABLE_SECONDS = 0.005


@dataclass(frozen=True, repr=False)
class Separation:
    """`images.sum(axis=0) + residual` is the input. Signals are float32 if it was, or if very large."""

    parts: Images  # the images as they are stored
    residual: Array  # (m, n): what no source was given
    sample_rate: int | None
    spatial: SpatialModel  # how the sources reach the channels
    method: str
    model: Any = None  # what the separator learned, such as EM's history
    estimate: MixingEstimate | None = None  # None when the matrix was given
    fit: Fit | None = None  # how the recording was mixed; measured for audio
    offsets: tuple[float, ...] = ()  # seconds by which each channel was late, if they were brought into step
    references: Any = None  # the truth, if the caller gave it; only a notebook's display reads it

    def __repr__(self) -> str:
        n_channels, n_samples = self.residual.shape
        extent = f"{len(self.parts)} sources in {n_channels} channels of {n_samples} samples"
        return "\nWarning: ".join([f"<Separation by {self.method}: {extent}>", *self.warnings])

    def _repr_html_(self) -> str:
        from ubss_core.plots.notebook import show

        return show(self).html

    @property
    def sources(self) -> Array:
        """Each source in mono, (M, n)."""
        return self.parts.sources

    @property
    def mixing(self) -> Any:
        """For a pan-pot mix, its matrix (m, M): `outer(mixing[:, i], sources[i])` is source i's image.

        For microphones it is `spatial`. Either way, `separate` takes it as `mixing`.
        """
        return self.spatial.matrix if isinstance(self.spatial, Panned) else self.spatial

    @property
    def images(self) -> Array:
        """Each source as the channels heard it, (M, m, n). For a pan-pot mix it is built at each use."""
        if isinstance(self.parts, DenseImages):
            return self.parts.images
        check_memory(len(self.parts) * self.residual.nbytes, "The images")
        images = np.empty((len(self.parts), *self.residual.shape), self.residual.dtype)
        for source in range(len(images)):
            images[source] = self.parts.image(source)
        return images

    @cached_property
    def quality(self) -> Quality:
        """Judged at first use, from up to 12 s of the result."""
        return judged(self.parts, self.residual, self.sample_rate, self.method)

    @property
    def expected_sdr(self) -> Array:
        """Each image's SDR in dB, estimated without the truth, (M,). NaN unless a network separated it."""
        return self.quality.expected_sdr

    @property
    def separated(self) -> bool:
        """False if the recording is mono in effect, or was taken for a pan-pot mix though it is none."""
        return not misfit(self.fit, isinstance(self.spatial, Panned))

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the result, with their remedies."""
        found = doubts(self.fit, self.estimate, panned=isinstance(self.spatial, Panned))
        if self.separated:
            found += quality_doubts(self.quality)
        if max(self.offsets, default=0) > NOTICEABLE_SECONDS:
            found += (
                f"The channels were {max(self.offsets):.3f} s out of step, and have been aligned. What only "
                "some of them cover, at either end, is left in the residual.",
            )
        return found

    def remix(self, gains: ArrayLike, residual_gain: float = 1.0) -> Array:
        """The recording (m, n) with each source times its gain (M,). Gains of 1 give the input back."""
        count = len(self.parts)
        factors = np.asarray(gains)
        if factors.shape != (count,) or factors.dtype.kind not in "fiub" or not np.isfinite(factors).all():
            raise InputError(
                f"Give one finite gain for each of the {count} sources; 1 keeps its level.", "gains"
            )
        if not np.isfinite(residual_gain):
            raise InputError("Give the residual a finite gain; 0 leaves it out.", "residual_gain")
        return self.parts.mixed(factors) + residual_gain * self.residual

"""Source images: what the channels would have recorded of each source alone, (M, m, n)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.shifting import delayed


@dataclass(frozen=True)
class PannedImages:
    """Each image is a column times a mono source. Kept as those factors, it takes 1/m of the memory."""

    matrix: Array  # (m, M)
    sources: Array  # (M, n)

    def __len__(self) -> int:
        return len(self.sources)

    def image(self, source: int) -> Array:
        """(m, n)."""
        return np.outer(self.matrix[:, source].astype(self.sources.dtype), self.sources[source])

    def mixed(self, gains: Array) -> Array:
        """The sum of the images, each times its gain (M,): (m, n)."""
        return (self.matrix * gains).astype(self.sources.dtype) @ self.sources


@dataclass(frozen=True)
class DenseImages:
    """Through a room, each channel hears a source differently, so all are kept."""

    images: Array  # (M, m, n)

    @cached_property
    def sources(self) -> Array:
        """Each source in the channel where it is loudest, (M, n). A mean of channels would comb-filter it."""
        return np.stack(
            [image[np.einsum("jn,jn->j", image, image, dtype=float).argmax()] for image in self.images]
        )

    def __len__(self) -> int:
        return len(self.images)

    def image(self, source: int) -> Array:
        return self.images[source]

    def mixed(self, gains: Array) -> Array:
        return np.tensordot(gains.astype(self.images.dtype), self.images, 1)


@dataclass(frozen=True)
class ShiftedImages:
    """The images of channels that were first brought into step, back on each channel's own clock."""

    aligned: PannedImages | DenseImages
    offsets: Array  # (m,) samples by which each channel is late
    n_samples: int

    @cached_property
    def sources(self) -> Array:
        """All on the first channel's clock, (M, n)."""
        return delayed(self.aligned.sources, np.full(len(self), self.offsets[0]), self.n_samples)

    def __len__(self) -> int:
        return len(self.aligned)

    def image(self, source: int) -> Array:
        return delayed(self.aligned.image(source), self.offsets, self.n_samples)

    def mixed(self, gains: Array) -> Array:
        return delayed(self.aligned.mixed(gains), self.offsets, self.n_samples)


Images = PannedImages | DenseImages | ShiftedImages

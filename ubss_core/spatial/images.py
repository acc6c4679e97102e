"""Source images: what the channels would have recorded of each source alone, (M, m, n)."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array


@dataclass(frozen=True)
class PannedImages:
    """Each image is a column times a mono source. Kept as those factors, it takes 1/m of the memory."""

    matrix: Array  # (m, M)
    sources: Array  # (M, n)

    def image(self, source: int) -> Array:
        """(m, n)."""
        return np.outer(self.matrix[:, source].astype(self.sources.dtype), self.sources[source])

    def mixed(self, gains: Array) -> Array:
        """The sum of the images, each times its gain (M,): (m, n)."""
        return (self.matrix * gains).astype(self.sources.dtype) @ self.sources

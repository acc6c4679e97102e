"""The multichannel Wiener filter: the posterior mean of images that are Gaussian with covariance v R."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.filter import SILENCE, VARIANCE_RANGE
from ubss_core.separators.wiener.stage import QUIET
from ubss_core.spatial.covariances import invert_in_place

LEAST_PURITY = 1e-3  # a source that never leads in a bin still gets a covariance there


@dataclass(frozen=True)
class RoomFilter:
    """vᵢ Rᵢ C⁻¹ at every point, where C = Σ vᵢ Rᵢ (Duong, Vincent & Gribonval 2010)."""

    covariances: Array  # R, (bins, M, m, m), positive definite
    variances: Array  # v, (bins, M, frames), scaled so that each point's largest is about 1
    precision: Array  # C⁻¹, (bins, m, m, frames)

    @classmethod
    def of(cls, covariances: Array, variances: Array) -> "RoomFilter":
        """For variances of any scale, zeros included."""
        n_bins, n_sources, m, _ = covariances.shape
        variances = variances / (variances.max(axis=1, keepdims=True) + SILENCE) + VARIANCE_RANGE
        flat = covariances.reshape(n_bins, n_sources, m * m)
        precision = (flat.mT @ variances.astype(flat.dtype)).reshape(n_bins, m, m, -1)
        invert_in_place(np.moveaxis(precision, 0, 2))
        return cls(covariances, variances, precision)

    def solved(self, mixtures: Array) -> Array:
        """C⁻¹ x, (bins, m, frames)."""
        solved = self.precision[:, :, 0] * mixtures[:, None, 0]
        for channel in range(1, mixtures.shape[1]):
            solved += self.precision[:, :, channel] * mixtures[:, None, channel]
        return solved

    def spread(self, solved: Array) -> Array:
        """vᵢ Rᵢ u: (bins, m, frames) -> (bins, M, m, frames)."""
        n_bins, n_sources, m, _ = self.covariances.shape
        images = (self.covariances.reshape(n_bins, -1, m) @ solved).reshape(n_bins, n_sources, m, -1)
        images *= self.variances[:, :, None]
        return images

    def images(self, mixtures: Array) -> Array:
        """Mixtures (bins, m, frames) -> images (bins, M, m, frames) that add up to them."""
        return self.spread(self.solved(mixtures))

    def shares(self) -> Array:
        """vᵢ tr(Rᵢ C⁻¹), (bins, M, frames): how many of the m dimensions each source claims."""
        n_bins, n_sources, m, _ = self.covariances.shape
        flat = self.covariances.conj().reshape(n_bins, n_sources, m * m)
        return self.variances * (flat @ self.precision.reshape(n_bins, m * m, -1)).real


def purity_weights(own_powers: Array, mixture_powers: Array) -> tuple[Array, Array]:
    """Each source's share of the images' power (bins, M, frames), and each point's weight in its covariance.

    A source's covariance is best seen where it is alone, and a few loud points mustn't decide it.
    """
    shares = own_powers / (own_powers.sum(axis=1, keepdims=True) + QUIET)
    return shares, (shares**2 + LEAST_PURITY) / np.sqrt(mixture_powers)

"""The posterior mean of Gaussian sources that have a variance at every TF point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.blocks import spans
from ubss_core.signals.stft import solve_real
from ubss_core.spatial.covariances import invert_in_place

# No variance falls below this share of the largest at its point, which keeps float32 solves accurate.
VARIANCE_RANGE = 1e-5
POINTS_AT_ONCE = 1 << 14
SILENCE = 1e-12  # a power that is nothing beside signals of unit RMS


def power(coefficients: Array) -> Array:
    """|coefficients|², of the same shape."""
    return np.square(np.abs(coefficients))


def transformed(matrix: Array, rows: Array) -> Array:
    """A real matrix (r, k) times real or complex rows (k, ...), giving (r, ...)."""
    return solve_real(lambda points: matrix.astype(points.dtype) @ points, rows)


@dataclass(frozen=True)
class WienerFilter:
    """diag(v) Aᵀ C⁻¹ at every point, where C = A diag(v) Aᵀ + N."""

    mixing: Array  # A, (m, M)
    variances: Array  # v, (M, ...), scaled so that each point's largest is about 1
    noise: Array | None = None  # N, (m, m, ...), on the same scale

    @classmethod
    def of(cls, mixing: Array, variances: Array, noise: Array | None = None) -> "WienerFilter":
        """For variances (M, ...) of any scale, zeros included."""
        scale = variances.max(axis=0) + SILENCE
        if noise is None:
            return cls(mixing, variances / scale + VARIANCE_RANGE)
        scale += np.trace(noise)
        noise = noise / scale
        for channel in range(len(noise)):  # there may be an axis that no column reaches
            noise[channel, channel] += VARIANCE_RANGE
        return cls(mixing, variances / scale + VARIANCE_RANGE, noise)

    @cached_property
    def _precision(self) -> Array:
        """C⁻¹, (m, m, ...)."""
        m = len(self.mixing)
        outer = (self.mixing[:, None] * self.mixing).reshape(m * m, -1)
        matrix = transformed(outer, self.variances).reshape(m, m, *self.variances.shape[1:])
        if self.noise is not None:
            matrix += self.noise
        invert_in_place(matrix)
        return matrix

    def scores(self, mixtures: Array) -> Array:
        """Aᵀ C⁻¹ x: mixtures (m, ...) -> (M, ...)."""
        solved = self._precision[:, 0] * mixtures[0]
        for k in range(1, len(mixtures)):
            solved += self._precision[:, k] * mixtures[k]
        return transformed(self.mixing.T, solved)

    def mean(self, mixtures: Array) -> Array:
        """The posterior mean: mixtures (m, ...) -> sources (M, ...). Without noise, A s = x."""
        return self.variances * self.scores(mixtures)

    def shares(self) -> Array:
        """vᵢ aᵢᵀ C⁻¹ aᵢ, (M, ...): the part of each prior variance that the mixtures resolve, 0 to 1."""
        m = len(self.mixing)
        outer = (self.mixing[:, None] * self.mixing).reshape(m * m, -1)
        flat = self._precision.reshape(m * m, *self.variances.shape[1:])
        return np.clip(self.variances * transformed(outer.T, flat), 0, 1)


def in_bins(noise: Array | None, bins: slice) -> Array | None:
    """Those bins of the noise's covariances (m, m, bins, 1), if there is noise."""
    return None if noise is None else noise[:, :, bins]


def posterior_mean(mixing: Array, variances: Array, mixtures: Array, noise: Array | None = None) -> Array:
    """Mixtures (m, bins, frames) -> (M, bins, frames), a few bins at a time to keep memory small."""
    sources = np.empty(variances.shape, mixtures.dtype)
    for bins in spans(mixtures.shape[1], max(1, POINTS_AT_ONCE // mixtures.shape[2])):
        run = np.s_[:, bins]
        sources[run] = WienerFilter.of(mixing, variances[run], in_bins(noise, bins)).mean(mixtures[run])
    return sources

"""The solutions of x = A s: every one is s = A⁺x + V z (2009, section III)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.blocks import in_spans

SINGULAR = 1e-8  # the volume below which unit columns count as dependent


@dataclass(frozen=True)
class Subspace:
    pseudo_inverse: Array  # A⁺, (M, m)
    nullspace: Array  # V, (M, M - m), with orthonormal columns

    @classmethod
    def of(cls, mixing: Array) -> "Subspace":
        """For a matrix (m, M) of full row rank."""
        return cls(np.linalg.pinv(mixing), np.linalg.svd(mixing)[2][len(mixing) :].T)  # eq. 3

    def sources(self, mixtures: Array, latent: Array) -> Array:
        """Mixtures (m, points) and z (M - m, points) -> sources (M, points)."""
        return self.pseudo_inverse @ mixtures + self.nullspace @ latent  # eq. 4


@dataclass(frozen=True)
class Bases:
    """Every choice of m independent columns of a matrix (m, M). Each gives a solution with M - m zeros."""

    columns: Array  # (bases, m) indices
    inverses: Array  # (bases, m, m)
    volumes: Array  # (bases,) |det|

    @classmethod
    def of(cls, mixing: Array, *, paired: bool = False) -> "Bases":
        """`paired`: the matrix is a complex one's `real_form`, so a source's two columns go together."""
        n_channels, n_sources = mixing.shape
        if paired:
            halves = np.array(list(combinations(range(n_sources // 2), n_channels // 2)))
            columns = np.hstack([halves, halves + n_sources // 2])
        else:
            columns = np.array(list(combinations(range(n_sources), n_channels)))
        squares = mixing[:, columns].transpose(1, 0, 2)
        volumes = np.abs(np.linalg.det(squares))
        unit_volumes = volumes / np.linalg.norm(squares, axis=1).prod(axis=1)
        keep = unit_volumes > SINGULAR * unit_volumes.max()
        return cls(columns[keep], np.linalg.inv(squares[keep]), volumes[keep])


def real_form(mixing: Array) -> Array:
    """A complex matrix (m, M) as the real one (2m, 2M) that acts on real parts above imaginary parts."""
    return np.block([[mixing.real, -mixing.imag], [mixing.imag, mixing.real]])


def sparsest(mixtures: Array, mixing: Array, exponent: float | Array = 1.0) -> Array:
    """The basis solution with the least Σ|s|^p. Real or complex (m, points) -> (M, points).

    For real points and exponents (one, or one a source) of at most 1, no other solution does better.
    """
    bases = Bases.of(mixing)
    n_bases, n_channels = bases.columns.shape
    precision = mixtures.real.dtype
    inverses = bases.inverses.reshape(-1, n_channels)
    inverses = inverses.astype(mixtures.dtype if np.iscomplexobj(mixing) else precision)
    powers = np.broadcast_to(exponent, mixing.shape[1])[bases.columns][..., None].astype(precision)

    def solve(points: Array) -> Array:
        each = np.arange(points.shape[1])
        solutions = (inverses @ points).reshape(n_bases, n_channels, -1)
        costs = np.abs(solutions)
        if np.any(powers != 1):
            costs **= powers
        best = costs.sum(axis=1).argmin(axis=0)
        sources = np.zeros((mixing.shape[1], len(each)), points.dtype)
        sources[bases.columns[best].T, each] = solutions[best, :, each].T
        return sources

    return in_spans(solve, mixtures, n_bases * n_channels)

"""Small Hermitian matrices, one for each frequency bin. Points are (..., m, frames)."""

import numpy as np

from ubss_core.base.arrays import Array

NOTHING = 1e-20  # keeps a silent bin from dividing by zero


def adjoint(matrices: Array) -> Array:
    return matrices.conj().mT


def trace(matrices: Array) -> Array:
    """(..., m, m) -> real (..., 1, 1)."""
    return np.einsum("...aa->...", matrices).real[..., None, None]


def identity(like: Array) -> Array:
    return np.eye(like.shape[-1], dtype=like.real.dtype)


def weighted_covariance(points: Array, weights: Array) -> Array:
    """Σ w x xᴴ over the frames, for weights (..., frames): (..., m, m)."""
    return (points * weights[..., None, :]) @ adjoint(points)


def normalised(matrices: Array, loading: float) -> Array:
    """At a trace of 1, plus `loading` on the diagonal so that none is singular."""
    return matrices / (trace(matrices) + NOTHING) + loading * identity(matrices)


def whitening(covariances: Array) -> tuple[Array, Array]:
    """For positive definite (..., m, m): W with W C Wᴴ = I, and its inverse."""
    root = np.linalg.cholesky(covariances.astype(complex))
    return np.linalg.inv(root).astype(covariances.dtype), root.astype(covariances.dtype)


# A Hermitian matrix has m² real degrees of freedom: the diagonal, then the real and the imaginary parts above
# it. With those parts times √2, tr(A B) is a dot product. Both xᴴ A x = tr(A x xᴴ) and Σ w x xᴴ then become
# real matrix products with the packed x xᴴ.


def packed_outer(points: Array) -> Array:
    """x xᴴ of points (bins, m, frames), packed: (bins, m², frames)."""
    rows, columns = np.triu_indices(points.shape[1], 1)
    above = points[:, rows] * (points[:, columns].conj() * 2**0.5)
    return np.concatenate([np.square(np.abs(points)), above.real, above.imag], axis=1)


def packed(matrices: Array) -> Array:
    """(..., m, m) -> (..., m²)."""
    rows, columns = np.triu_indices(matrices.shape[-1], 1)
    above = matrices[..., rows, columns] * 2**0.5
    return np.concatenate([np.einsum("...aa->...a", matrices).real, above.real, above.imag], axis=-1)


def unpacked(values: Array) -> Array:
    """(..., m²) -> (..., m, m)."""
    m = round(values.shape[-1] ** 0.5)
    rows, columns = np.triu_indices(m, 1)
    diagonal, real, imaginary = np.split(values, [m, m + len(rows)], axis=-1)
    above = (real + 1j * imaginary) / 2**0.5
    matrices = np.empty((*values.shape[:-1], m, m), above.dtype)
    matrices[..., range(m), range(m)] = diagonal
    matrices[..., rows, columns] = above
    matrices[..., columns, rows] = above.conj()
    return matrices


def invert_in_place(matrices: Array) -> Array:
    """Invert positive definite (m, m, ...), and return their determinants (...).

    This is Gauss-Jordan on all of them at once. LAPACK would take them one by one, many times slower.
    """
    determinants = np.ones(matrices.shape[2:], matrices.real.dtype)
    for k in range(len(matrices)):
        determinants *= matrices[k, k].real
        pivot = 1 / matrices[k, k].real
        matrices[k, k] = 1
        matrices[k] *= pivot
        for row in range(len(matrices)):
            if row != k:
                factor = matrices[row, k].copy()
                matrices[row, k] = 0
                matrices[row] -= factor * matrices[k]
    return determinants


def inverse_and_log_determinant(matrices: Array) -> tuple[Array, Array]:
    """Of positive definite (..., m, m): (..., m, m) and (...)."""
    inverses = np.moveaxis(matrices, (-2, -1), (0, 1)).astype(complex, order="C")
    logs = np.log(invert_in_place(inverses))
    return np.moveaxis(inverses, (0, 1), (-2, -1)).astype(matrices.dtype), logs.astype(matrices.real.dtype)

"""How a source reaches the channels, when all that a method gave is its sound."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.stft import Stft
from ubss_core.spatial.full_rank import WINDOW_MS

ALIKE = 1e-6  # outputs that differ by less than this share of their power get one gain, not opposite ones


def fitted_gains(sources: Array, mixtures: Array) -> Array:
    """The matrix (..., m, M) that best gives mixtures (..., m, n) from sources (..., M, n): X Sᴴ (S Sᴴ)⁺."""
    sources = sources.astype(np.promote_types(sources.dtype, float))
    lengths = np.linalg.norm(sources, axis=-1, keepdims=True)
    lengths[lengths == 0] = 1
    unit = sources / lengths
    adjoint = unit.conj().mT
    return mixtures @ adjoint @ np.linalg.pinv(unit @ adjoint, ALIKE, hermitian=True) / lengths.mT


def fitted_filters(sources: Array, mixtures: Array, sample_rate: int) -> Array:
    """The images (M, m, n) of sources (M, n) in a room: `fitted_gains` at each frequency."""
    stft = Stft.of(sample_rate, WINDOW_MS)
    spoken, heard = stft.forward(sources), stft.forward(mixtures)
    gains = fitted_gains(spoken.swapaxes(0, 1), heard.swapaxes(0, 1))  # (bins, m, M)
    images = np.empty((len(sources), *mixtures.shape), mixtures.dtype)
    for source, coefficients in enumerate(spoken):
        images[source] = stft.inverse(gains[:, :, source].T[..., None] * coefficients, mixtures.shape[1])
    return images


def directions_of(images: Array) -> Array:
    """The unit direction that holds most of each image (M, m, n): (m, M)."""
    return np.linalg.eigh(np.einsum("ijn,ikn->ijk", images, images, dtype=float))[1][..., -1].T

"""How much of some signals short filters of other signals can explain."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ubss_core.base.arrays import Array

FFT_SIZE = 8192
LOADING = 1e-12  # of a signal's energy: keeps empty bands and repeated signals from being singular


def correlations(first: Array, second: Array, n_lags: int) -> Array:
    """Σₜ first[i, t] second[j, t + lag], over all of `first`, with zeros past `second`: (I, lags, J)."""
    step = FFT_SIZE - n_lags  # so that no lag wraps around
    length = first.shape[1] + -first.shape[1] % step
    pieces = np.pad(first, [(0, 0), (0, length - first.shape[1])]).reshape(len(first), -1, step)
    longer = np.pad(second, [(0, 0), (0, length + n_lags - second.shape[1])])
    reaches = sliding_window_view(longer, FFT_SIZE, axis=1)[:, ::step]
    # With the bins in front, the sum over the pieces is one matrix product in each.
    left = np.ascontiguousarray(fft.rfft(pieces, FFT_SIZE).conj().transpose(2, 0, 1))
    right = np.ascontiguousarray(fft.rfft(reaches).transpose(2, 1, 0))
    return fft.irfft(left @ right, axis=0)[:n_lags].swapaxes(0, 1)


def projected_energies(own: Array, cross: Array) -> Array:
    """The energy of each target's projection onto all delayed copies of some signals of unit energy: (J,).

    own: `correlations` of the signals with themselves, (I, lags, I).
    cross: those of the signals with the targets, (I, lags, J).

    The normal equations are block Toeplitz, so Schur's recursion solves them in lags² I³ steps, where a
    general solver takes lags³ I³. It is a lattice filter, run on correlations in place of signals: each
    stage's backward prediction error is what one more delay adds, orthogonal to all shorter delays.
    """
    count, n_lags, n_targets = cross.shape
    past = own.transpose(2, 1, 0).copy()  # Σₜ y(t) y(t − lag)ᵀ
    past[:, 0] += LOADING * np.eye(count)
    forward_energy = past[:, 0].copy()
    # The lags lie side by side, so that a stage is one matrix product. Each stage uses one lag up.
    forward = backward = past.reshape(count, -1)
    forward_cross = backward_cross = cross.reshape(count, -1)
    energies = np.zeros(n_targets)
    for lag in range(n_lags):
        backward_energy, novelty = backward[:, :count], backward_cross[:, :n_targets]
        inverse = np.linalg.inv(backward_energy)
        energies += np.sum(novelty * (inverse @ novelty), axis=0)
        if lag == n_lags - 1:
            break
        forward, backward = forward[:, count:], backward[:, :-count]
        forward_cross, backward_cross = forward_cross[:, :-n_targets], backward_cross[:, n_targets:]
        shared = forward[:, :count]
        forward_gain, backward_gain = shared @ inverse, shared.T @ np.linalg.inv(forward_energy)
        forward_energy = forward_energy - forward_gain @ shared.T
        forward, backward = forward - forward_gain @ backward, backward - backward_gain @ forward
        forward_cross, backward_cross = (
            forward_cross - forward_gain @ backward_cross,
            backward_cross - backward_gain @ forward_cross,
        )
    return energies

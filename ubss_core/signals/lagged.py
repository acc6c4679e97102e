"""How much of some signals short filters of other signals can explain."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError

FFT_SIZE = 8192
# Of a signal's energy. It keeps empty bands and repeated signals from being singular. Eight close microphones
# on five sources need this much, and with it a perfect estimate still scores 100 dB.
LOADING = 1e-10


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
    stage's backward prediction error is what one more delay adds, orthogonal to all shorter delays. The
    errors are kept white, because close microphones make their covariances nearly singular.
    """
    count, n_lags, n_targets = cross.shape
    past = own.transpose(2, 1, 0).copy()  # Σₜ y(t) y(t − lag)ᵀ
    past[:, 0] += LOADING * np.eye(count)
    # The lags lie side by side, so that a stage is one matrix product. Each stage uses one lag up.
    whitener = np.linalg.inv(np.linalg.cholesky(past[:, 0]))
    forward = backward = whitener @ past.reshape(count, -1)
    forward_cross = backward_cross = whitener @ cross.reshape(count, -1)
    energies = np.sum(backward_cross[:, :n_targets] ** 2, axis=0)
    for _ in range(1, n_lags):
        forward, backward = forward[:, count:], backward[:, :-count]
        forward_cross, backward_cross = forward_cross[:, :-n_targets], backward_cross[:, n_targets:]
        # The two errors' correlation. On its singular axes, they fall into independent pairs.
        left, shared, right = np.linalg.svd(np.linalg.solve(backward[:, :count].T, forward[:, :count].T).T)
        if shared.max() >= 1:
            raise InputError("The references' channels are too alike to score. Use fewer of them.")
        forward, backward = _less_shared(left.T @ forward, right @ backward, shared)
        forward_cross, backward_cross = _less_shared(left.T @ forward_cross, right @ backward_cross, shared)
        energies += np.sum(backward_cross[:, :n_targets] ** 2, axis=0)
    return energies


def _less_shared(forward: Array, backward: Array, shared: Array) -> tuple[Array, Array]:
    """Each less what the other explains, at unit energy again. In this order, rounding errors don't grow."""
    shared = shared[:, None]
    rest = np.sqrt((1 - shared) * (1 + shared))
    forward = (forward - shared * backward) / rest
    return forward, rest * backward - shared * forward

"""Kim & Yoo 2009 from eq. 3 to eq. 27, in the paper's order, to be read beside it.

It is slow, checks nothing, and wants signals of about unit size. The tests hold the fast code to it.
Its two departures from the paper are marked. x is (m, points), s is (M, points) and A is (m, M).
"""

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.linalg import null_space
from scipy.optimize import minimize_scalar
from scipy.signal import ShortTimeFFT
from scipy.special import gamma

from ubss_core.base.arrays import Array

# Section III: every solution of x = A s


def solutions(A: Array, x: Array, z: Array) -> Array:
    """The sources that the nullspace component z, (M − m, points), stands for."""
    pseudo_inverse = A.T @ np.linalg.inv(A @ A.T)  # eq. 3
    V = null_space(A)  # A V = 0, so no z changes what the channels hear
    return pseudo_inverse @ x + V @ z  # eq. 4


# Section IV: the matrix, from the points where one source sounds alone


def tf_points(signals: Array, size: int = 512) -> Array:
    """Signals (rows, samples) -> their complex TF points, (rows, points)."""
    transform = ShortTimeFFT.from_window("hann", fs=1, nperseg=size, noverlap=size // 2)
    plane = transform.stft(signals)  # eq. 6
    return plane.reshape(len(signals), -1)


def single_source_points(X: Array, epsilon: float = 0.01, loudest: float = 0.2) -> Array:
    """Those of the TF points X that pass the single-source test."""
    # Both the real and the imaginary part must have some energy.
    energy = np.minimum(np.sum(X.real**2, axis=0), np.sum(X.imag**2, axis=0))
    loud = X[:, (energy > np.quantile(energy, 1 - loudest)) & (X[0] != 0)]
    # One source alone gives X = a S. The ratio cancels S, and leaves the real column a.
    ratios = loud / loud[0]
    return loud[:, np.linalg.norm(ratios.imag, axis=0) < epsilon]  # eq. 7


def estimate_matrix(X: Array, n_sources: int) -> Array:
    """A, from single-source points X."""
    ratios = (X / X[0]).real.T  # eq. 8
    centres, _ = kmeans(ratios, n_sources, rng=0)  # each is one column over its first entry, eq. 9
    classes, _ = vq(ratios, centres)
    columns = []
    for source in range(n_sources):
        own = X[:, classes == source]
        parts = np.hstack([own.real, own.imag])
        parts /= np.linalg.norm(parts, axis=0)
        parts *= np.sign(parts[0])  # Departure: as printed, a and −a cancel in the mean.
        columns.append(parts.mean(axis=1))  # eq. 10
    return np.column_stack(columns)


# Section V: each source's distribution, by EM


def log_density(s: Array, beta: Array | float, sigma: Array | float) -> Array:
    """The generalized Gaussian. β = 0 is the Gaussian, β = 1 Laplace's, and a larger β is sparser."""
    c = (gamma(1.5 * (1 + beta)) / gamma(0.5 * (1 + beta))) ** (1 / (1 + beta))  # eq. 12
    nu = gamma(1.5 * (1 + beta)) ** 0.5 / ((1 + beta) * gamma(0.5 * (1 + beta)) ** 1.5)  # eq. 13
    return np.log(nu / sigma) - c * np.abs(s / sigma) ** (2 / (1 + beta))  # eq. 11


def draw_latent(A: Array, x: Array, beta: Array, sigma: Array, n_draws: int) -> list[Array]:
    """Draws of z from p(z | x, β, σ), by a Metropolis chain at every point."""
    rng = np.random.default_rng(0)

    def log_posterior(z: Array) -> Array:
        # (x, z) and s determine each other (eq. 19), so p(z | x) is p(s) times a constant (eq. 20).
        return log_density(solutions(A, x, z), beta[:, None], sigma[:, None]).sum(axis=0)

    z = np.zeros((A.shape[1] - A.shape[0], x.shape[1]))
    current = log_posterior(z)
    draws = []
    for _ in range(2 * n_draws):
        proposal = z + sigma.mean() * rng.standard_normal(z.shape)
        proposed = log_posterior(proposal)
        accepted = np.log(rng.random(x.shape[1])) < proposed - current
        z = np.where(accepted, proposal, z)
        current = np.where(accepted, proposed, current)
        draws.append(z)
    return draws[n_draws:]  # the first half still remembers where the chain began


def most_likely_beta(samples: Array, sigma: float) -> float:
    def cost(beta: float) -> float:
        return -float(np.mean(log_density(samples, beta, sigma)))  # eq. 21

    return float(minimize_scalar(cost, bounds=(-0.95, 30)).x)  # from nearly uniform to sparser than speech


def learn(
    A: Array, x: Array, beta: Array, sigma: Array, n_iter: int, n_draws: int = 50
) -> tuple[Array, Array]:
    """β and σ, each (M,), after `n_iter` rounds of EM from the given ones."""
    for _ in range(n_iter):
        # E-step: draws stand in for the expectation in eq. 15 to 17.
        draws = draw_latent(A, x, beta, sigma, n_draws)  # eq. 18
        samples = np.hstack([solutions(A, x, z) for z in draws])
        # M-step. Departure: σ is the draws' RMS. Maximising eq. 21 over σ too lets it run off.
        sigma = np.sqrt(np.mean(samples**2, axis=1))
        beta = np.array([most_likely_beta(row, size) for row, size in zip(samples, sigma, strict=True)])
    return beta, sigma


# Section VI: the sources with the least mean squared error


def posterior_mean(A: Array, x: Array, beta: Array, sigma: Array, n_draws: int = 500) -> Array:
    """V is orthonormal, so the error of s is that of z (eq. 23), and the mean of z minimises it (eq. 25)."""
    z = np.mean(draw_latent(A, x, beta, sigma, n_draws), axis=0)  # eq. 26
    return solutions(A, x, z)  # eq. 27


# What the Detect and Learn pages show
DETECTING = (tf_points, single_source_points, estimate_matrix)
LEARNING = (solutions, log_density, draw_latent, most_likely_beta, learn, posterior_mean)

"""FastICA (Hyvärinen 1999), by scikit-learn: with a channel for each source, independence is enough."""

import warnings

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.points import require_points
from ubss_core.nullspace import ggd
from ubss_core.signals.blocks import fitting_excerpt

MAX_ITERATIONS = 500
LEAST_SAMPLES = 10  # for each channel
CHANCE = 4  # standard errors, of the correlation between two signals' magnitudes
GAUSSIAN_BETA = 0.15  # a signal with a smaller |β| is taken for noise
RANK_DB = 40  # an axis this far below the strongest holds noise, not a source


def estimate(observation: Observation) -> MixingEstimate:
    from sklearn.decomposition import FastICA  # about a second, so it waits until it is needed
    from sklearn.exceptions import ConvergenceWarning

    samples = _samples(observation)
    count = observation.n_sources or _rank(samples)
    if count > len(samples):
        raise InputError(
            f"fastica needs a channel for each source, and {len(samples)} channels differ here. "
            f"For {count} sources, leave the method to ubss.",
            "n_sources",
        )
    require_points(samples.shape[1], LEAST_SAMPLES * len(samples))
    ica = FastICA(count, max_iter=MAX_ITERATIONS, tol=1e-6, random_state=observation.seed % 2**32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # reported below
        ica.fit(samples.T)
    if ica.n_iter_ < MAX_ITERATIONS:
        return MixingEstimate(ica.mixing_)
    doubt = (
        "FastICA didn't settle, as happens when two or more sources are Gaussian, like noise. It can't tell "
        "those apart, so don't rely on their outputs."
    )
    return MixingEstimate(ica.mixing_, (doubt,))


def suits_better(observation: Observation, by_peaks: MixingEstimate) -> bool:
    """Whether the samples are better explained by FastICA than by an estimate that relies on sparsity."""
    samples = _samples(observation)
    rank, count = _rank(samples), by_peaks.mixing.shape[1]
    if samples.shape[1] < LEAST_SAMPLES * len(samples):
        return False
    if count == rank or (count < rank and observation.n_sources):
        by_independence = estimate(observation).mixing
        return _log_likelihood(samples, by_independence) > _log_likelihood(samples, by_peaks.mixing)
    if observation.n_sources:  # more sources than FastICA can find
        return False
    # The two disagree on the count. FastICA is right if it finds as many independent sources as it claims.
    sources = np.linalg.pinv(estimate(observation).mixing) @ samples
    dependence = np.abs(np.atleast_2d(np.corrcoef(np.abs(sources))) - np.eye(rank)).max()
    gaussians = np.sum(np.abs(ggd.fit(sources).beta) < GAUSSIAN_BETA)
    return bool(dependence < CHANCE / np.sqrt(samples.shape[1]) and not gaussians)


def _samples(observation: Observation) -> Array:
    excerpt = fitting_excerpt(observation.mixtures) / np.float64(observation.level)
    return excerpt - excerpt.mean(axis=1, keepdims=True)


def _rank(samples: Array) -> int:
    powers = np.linalg.eigvalsh(samples @ samples.T)
    return int(np.sum(powers >= powers[-1] * 10 ** (-RANK_DB / 10)))


def _log_likelihood(samples: Array, mixing: Array) -> float:
    """Of one sample, if the unmixed signals are independent generalized Gaussians."""
    sources = np.linalg.pinv(mixing) @ samples
    volume = np.linalg.slogdet(mixing.T @ mixing)[1] / 2
    return float(ggd.fit(sources).log_density(sources).mean(axis=1).sum() - volume)

"""The zero-mean generalized Gaussian (2009, eq. 11 to 13). β = 0 is Gaussian, 1 Laplace, and -1 uniform.

It is written as exp(-|s/a|^p), with p = 2/(1+β), and kept in logs, because a underflows for large β.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, gammaln

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError

MIN_BETA, MAX_BETA = -0.95, 30.0  # the range that is fitted; exact zeros push β to the top of any range
MIN_VARIANCE = 1e-12

# Magnitudes are tallied in these bins of log|s|.
LOG_LOW, LOG_STEP, LOG_BINS = -36.0, 0.02, 2400


@dataclass(frozen=True)
class Ggd:
    """Independent sources, or one: `beta` and `variance` are arrays of one shape, usually (M,)."""

    beta: Array
    variance: Array

    @classmethod
    def of(cls, beta: ArrayLike, variance: ArrayLike = 1.0) -> "Ggd":
        return cls(*np.broadcast_arrays(np.asarray(beta, float), np.asarray(variance, float)))

    @property
    def exponent(self) -> Array:
        return 2 / (1 + self.beta)

    @property
    def log_scale(self) -> Array:
        """log a, where a^-p = c(β)/σ^p."""
        p = self.exponent
        return (np.log(self.variance) + gammaln(1 / p) - gammaln(3 / p)) / 2  # eq. 12

    @property
    def log_peak(self) -> Array:
        """log(ν(β)/σ), the log density at zero."""
        return -np.log(2) - gammaln(1 + 1 / self.exponent) - self.log_scale  # eq. 13

    def log_density(self, values: Array) -> Array:
        """Values (M, points), or (points,) for all sources alike -> (M, points)."""
        logs = np.log(np.abs(values) + 1e-300) - self.log_scale[..., None]
        return self.log_peak[..., None] - np.exp(np.minimum(self.exponent[..., None] * logs, 600))  # eq. 11

    def quantile(self, probabilities: Array) -> Array:
        """Probabilities (M, points) or (points,) -> values (M, points)."""
        shape, signed = 1 / self.exponent[..., None], 2 * probabilities - 1
        energy = gammaincinv(shape, np.abs(signed))  # |s/a|^p is Gamma(1/p)
        return np.sign(signed) * np.exp(self.log_scale[..., None] + shape * np.log(energy + 1e-300))


def tally(log_magnitudes: Array, weights: Array) -> Array:
    """log|s| (M, points), with weights (points,) -> the weight in each bin, (M, LOG_BINS)."""
    bins = np.clip((log_magnitudes - LOG_LOW) / LOG_STEP + 0.5, 0, LOG_BINS - 1).astype(np.intp)
    weights = weights.astype(float)
    return np.array([np.bincount(row, weights, LOG_BINS) for row in bins])


def fit_tally(tallies: Array, variance: Array) -> Ggd:
    """Each source's most likely β at its given variance (M,), from `tally`'s result (eq. 21)."""
    log_shapes, powers = _fitting_grid()
    variance = np.maximum(variance, MIN_VARIANCE)
    trials = Ggd.of(np.expm1(log_shapes), variance[:, None])
    moments = tallies @ powers / tallies.sum(axis=1, keepdims=True)  # E|s|^p for each β
    log_energy = np.log(moments + 1e-300) - trials.exponent * trials.log_scale
    likelihood = trials.log_peak - np.exp(np.minimum(log_energy, 50))
    # A parabola through the best three grid points; at either end it lands on the bound.
    best = likelihood.argmax(axis=1).clip(1, len(log_shapes) - 2)
    left, middle, right = np.take_along_axis(likelihood, best[:, None] + [-1, 0, 1], axis=1).T
    shift = np.clip((right - left) / np.maximum(2 * (2 * middle - left - right), 1e-12), -1, 1)
    return Ggd(np.expm1(np.interp(best + shift, np.arange(len(log_shapes)), log_shapes)), variance)


def fit(sources: Array) -> Ggd:
    """For known sources (M, points): σ² is the second moment, and β the most likely at that σ²."""
    variance = np.mean(sources**2, axis=1)
    logs = np.log(np.abs(sources) / np.sqrt(np.where(variance > 0, variance, 1))[:, None] + 1e-300)
    return Ggd(fit_tally(tally(logs, np.ones(logs.shape[1])), np.ones(len(logs))).beta, variance)


@cache
def _fitting_grid() -> tuple[Array, Array]:
    """log(1+β) at even steps, and |s|^p for every bin and step."""
    log_shapes = np.linspace(np.log1p(MIN_BETA), np.log1p(MAX_BETA), 96)
    logs = np.outer(LOG_LOW + LOG_STEP * np.arange(LOG_BINS), 2 * np.exp(-log_shapes))
    return log_shapes, np.exp(np.maximum(logs, -600))


def as_initial_values(
    beta: ArrayLike | None, variance: ArrayLike | None, n_sources: int
) -> tuple[Array, Array]:
    """EM's initial β and σ², each (M,). What is left out is 1."""
    checked = []
    for field, symbol, given in (("beta_init", "β", beta), ("variance_init", "σ²", variance)):
        try:
            checked.append(np.broadcast_to(np.asarray(1 if given is None else given, float), n_sources))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"Give one initial {symbol} for each of the {n_sources} sources.", field
            ) from error
    betas, variances = checked
    if not np.all((betas > -1) & (betas <= limits.MAX_INITIAL_BETA)):
        raise InputError(
            f"Each β must be a number above −1 and at most {limits.MAX_INITIAL_BETA}. "
            "Try 0 (Gaussian) or 1 (Laplace).",
            "beta_init",
        )
    if not np.all((variances > 0) & np.isfinite(variances)):
        raise InputError("Each σ² must be a number above 0. Try 1.", "variance_init")
    return betas, variances

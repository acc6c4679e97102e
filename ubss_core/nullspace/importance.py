"""The importance weights. With equally many draws from each proposal, a sample's weight is its posterior
density over that of all proposals together:

    w(s) ∝ Π_i p_i(s_i) / Σ_B q_B(s)

A 4 × 8 matrix has 70 bases, so the sum is the dear part. But from point to point, only m of a sample's
sources move. The sum is a polynomial in their m densities, whose 2^m coefficients are worked out once.
"""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd
from ubss_core.nullspace.proposals import Draws, Proposals

LOG_RANGE = 80.0  # exp() of this fits in float32
NEGLIGIBLE = -20.0  # a log density this far below that of a usual draw adds nothing to the sum
FLOAT32_EXPONENT = 4  # with a larger p, |s/a|^p soon overflows float32


class Weigher:
    """For one group of `draws` among all the `proposals`, and at most `run` points at a time.

    With `paired`, two sources always go together.
    """

    def __init__(self, draws: Draws, proposals: Proposals, prior: Ggd, run: int, paired: bool) -> None:
        # Densities are divided by the lowest that any source usually draws. Its mean |s/a|^p is 1/p.
        usual = np.min(prior.log_peak - 1 / prior.exponent)
        log_peaks = prior.log_peak - usual
        fits_float32 = prior.exponent.max() <= FLOAT32_EXPONENT and log_peaks.sum() < LOG_RANGE
        self.precision = np.float32 if fits_float32 else np.float64
        self.paired, self.gaussian = paired, proposals.gaussian

        # What moves. Arrays are laid out as (moving sources, proposals, draws, points or sets).
        n_proposals, n_sources, n_draws, n_sets = draws.offsets.shape
        each, moving = np.arange(n_proposals), draws.moving.T
        self.maps = draws.maps[each, moving].reshape(moving.size, -1)
        self.offsets = dealt(draws.offsets[each, moving], run, self.precision)
        self.exponents = self._cast(prior.exponent[moving, None, None])
        self.log_scales = self._cast((prior.exponent * prior.log_scale)[moving, None, None])
        self.log_peaks = self._cast(log_peaks[moving, None, None])

        # What stays.
        stays = np.ones((n_proposals, n_sources, 1))
        stays[each, moving] = 0
        values = stays * draws.offsets.reshape(n_proposals, n_sources, -1)
        log_densities = stays * (prior.log_density(values) - usual)
        shape = (n_proposals, n_draws, n_sets)
        self.log_staying = dealt(log_densities.sum(axis=1).reshape(shape), run, self.precision)
        variables = draws.moving[:, : len(moving) // 2] if paired else draws.moving
        coefficients = _coefficients(proposals, variables, log_densities)
        self.coefficients = dealt(coefficients.reshape(-1, *shape), run, self.precision)
        if self.gaussian:
            halved = self.gaussian.weighting / 2
            self.halved = self._cast(halved[moving, None, None])
            log_peak = self.gaussian.log_peak - proposals.drawn.shape[1] * usual
            self.gaussian_staying = dealt((log_peak - halved @ values**2).reshape(shape), run, self.precision)

    def log_weights(self, mixtures: Array) -> Array:
        """Points (m, n) -> (proposals, draws, n), up to a constant for each point."""
        n_points = mixtures.shape[1]
        centres = self._cast(self.maps @ mixtures).reshape(*self.offsets.shape[:2], 1, n_points)
        samples = centres + self.offsets[..., :n_points]
        log_densities = self._log_densities(samples)
        log_posterior = log_densities.sum(axis=0) + self.log_staying[..., :n_points]
        if self.paired:
            log_densities = np.add(*np.split(log_densities, 2))
        densities = np.exp(
            np.clip(log_densities, NEGLIGIBLE, LOG_RANGE, out=log_densities), out=log_densities
        )
        proposed = _polynomial(self.coefficients[..., :n_points], densities)
        if self.gaussian:
            # Its centre is the solution of least weighted norm, so Pythagoras gives the distance from it.
            least = self._cast(self.gaussian.weighting / 2 @ (self.gaussian.draws.maps[0] @ mixtures) ** 2)
            beyond = np.sum(self.halved * samples**2, axis=0) - least
            log_gaussian = self.gaussian_staying[..., :n_points] - beyond
            proposed += np.exp(np.clip(log_gaussian, -LOG_RANGE, LOG_RANGE))
        return log_posterior - np.log(proposed)

    def _log_densities(self, samples: Array) -> Array:
        """`Ggd.log_density`, in place and in this precision."""
        ceiling = np.log(np.finfo(self.precision).max) - 8  # leaves room to add them up
        values = np.abs(samples)
        values += 1e-30
        np.log(values, out=values)
        values *= self.exponents
        values -= self.log_scales
        np.exp(np.clip(values, -LOG_RANGE, ceiling, out=values), out=values)  # |s/a|^p
        return np.subtract(self.log_peaks, values, out=values)  # eq. 11

    def _cast(self, values: Array) -> Array:
        return np.ascontiguousarray(values, self.precision)


def dealt(values: Array, n_points: int, precision: type) -> Array:
    """(..., sets) -> (..., n_points), with the sets taken in turn. A single set is left to broadcast."""
    n_sets = values.shape[-1]
    values = np.ascontiguousarray(values, precision)
    return values if n_sets == 1 else np.take(values, np.arange(n_points) % n_sets, axis=-1)


def _coefficients(proposals: Proposals, variables: Array, log_staying: Array) -> Array:
    """Σ_B q_B as a polynomial in the densities of the sources in `variables` (proposals, k).

    `log_staying` (proposals, M, draws) has the other sources' log densities, and 0 for those. Row r of the
    result (2^k, proposals, draws) multiplies the variables whose bits are set in r.
    """
    is_factor = np.zeros((len(proposals.drawn), log_staying.shape[1]), int)  # of q_B, (bases, M)
    np.put_along_axis(is_factor, proposals.drawn, 1, axis=1)
    staying_parts = proposals.volumes[:, None] * np.exp(is_factor.astype(float) @ log_staying)
    n_variables = variables.shape[1]
    rows = is_factor[:, variables] @ 2 ** np.arange(n_variables)  # (bases, proposals)
    in_row = rows.T[:, None] == np.arange(2**n_variables)[:, None]  # (proposals, 2^k, bases)
    return (in_row.astype(float) @ staying_parts).swapaxes(0, 1)


def _polynomial(coefficients: Array, variables: Array) -> Array:
    """Horner's rule, for coefficients (2^k, ...) and variables (k, ...)."""
    for variable in variables[::-1]:
        half = len(coefficients) // 2
        without, with_it = coefficients[:half], coefficients[half:]
        coefficients = with_it * variable
        coefficients += without
    return coefficients[0]

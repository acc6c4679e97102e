"""The posterior of the nullspace component under generalized Gaussian sources (2009, section VI).

The paper samples it with a Markov chain. For sparse sources it has a sharp peak wherever M - m of them are
zero at once, and a chain gets stuck on one. So this is importance sampling with one proposal for each peak:
draw those M - m sources from their priors and solve for the rest. One more, Gaussian, proposal covers
light-tailed sources, whose posterior lies between the peaks. Every sample satisfies A s = x.

A basis B is a choice of m columns. Its proposal has the density q_B(s) = |det A_B| Π_{i∉B} p_i(s_i). With
equally many draws from each, a sample's weight is its posterior density over that of all proposals together:

    w(s) ∝ Π_i p_i(s_i) / Σ_B q_B(s),    and the mean of eq. 26 becomes ẑ = Vᵀ Σ w s.

Each p_i is its peak times exp(−e_i), with the "energy" e_i = |s_i/a_i|^p_i (eq. 11). So every log q_B is a
constant less a sum of energies, and one matrix product gives them all. paper_2009.py has the plain version.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import lru_cache
from math import comb

import numpy as np
from scipy.special import expit, logit, ndtri

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd, tally
from ubss_core.signals.blocks import CACHE_VALUES
from ubss_core.subspace import Bases, Subspace

LIGHT_TAILED = 2.0  # with every β above this, the Gaussian proposal earns nothing
FLATTEST = -0.98  # a β nearer -1 overflows, and is as good as uniform
LOG_RANGE = 80.0  # exp() of this fits in float32
GAUSSIAN_WIDTH = 1.3  # a proposal a little wider than its target is safer
MAX_DRAWS = 1024  # a proposal; beyond this the sampling error is far below anything audible
VARIED_DRAWS = 256  # dealt out among the points in EM, so that their errors average out
VERY_PEAKED = 6.0  # with every β above this, nearly all the mass lies on the peaks
# Draws a proposal that keep the error 25 to 30 dB down, by the nullspace's dimension: for sources that are
# light-tailed, peaked and very peaked. Found against brute-force integration.
NEEDED_DRAWS = {1: (8, 4, 4), 2: (32, 16, 8), 3: (64, 32, 8)}
FLOAT32_EXPONENT = 4  # with a larger p, |s/a|^p soon overflows float32
MAX_COST = 16_000  # bounds the time a point takes when the bases are many


@dataclass(frozen=True)
class Proposals:
    """A proposal's samples are `maps @ x + offsets`, and its log density is `constants - slopes @ energies`.

    The energies are each source's |s/a|^p, then the Gaussian proposal's squared distance from its centre.
    """

    maps: Array  # (proposals, M, m)
    offsets: Array  # (proposals, M, draws)
    constants: Array  # (proposals,)
    slopes: Array  # (proposals, M + 1)


def draws_for(mixing: Array, prior: Ggd, n_points: int, work: float) -> int:
    """Draws a proposal: enough for an error 25 to 30 dB below the signal, more if `work` pays."""
    n_channels, n_sources = mixing.shape
    n_proposals = comb(n_sources, n_channels) + 1
    cost = n_proposals * (n_proposals + 4 * n_sources)  # of one more draw from each, at one point
    light_tailed, peaked, very_peaked = NEEDED_DRAWS[min(max(n_sources - n_channels, 1), 3)]
    if prior.beta.min() <= LIGHT_TAILED:
        needed = light_tailed
    elif prior.beta.min() <= VERY_PEAKED:
        needed = peaked
    else:
        needed = very_peaked
    draws = max(min(needed, MAX_COST / cost), work / (cost * n_points))
    return 2 ** int(np.log2(np.clip(draws, 2, MAX_DRAWS)))


class Posterior:
    """For a matrix (m, M) of full row rank. `n_draws`, a power of two, come from each proposal.

    All points share one set of draws, which is quick and makes the mean a smooth function of x. But they then
    share its error too, which EM would amplify; `varied` deals the points many different sets. `paired` is
    as for `Bases.of`.
    """

    def __init__(
        self,
        mixing: Array,
        prior: Ggd,
        n_draws: int,
        seed: int = 0,
        *,
        varied: bool = False,
        paired: bool = False,
    ) -> None:
        n_sets = max(VARIED_DRAWS // n_draws, 1) if varied else 1
        self.subspace = Subspace.of(mixing)
        prior = Ggd(np.maximum(prior.beta, FLATTEST), prior.variance)
        self.precision = np.float32 if prior.exponent.max() <= FLOAT32_EXPONENT else np.float64
        self.gaussian = bool(prior.beta.min() < LIGHT_TAILED)
        self.weighting = 1 / (GAUSSIAN_WIDTH * prior.variance)

        order, signs = _own_order(mixing)
        if paired:
            order = np.sort(order)
        bases = Bases.of(mixing[:, order], paired=paired)
        solved = order[bases.columns]
        drawn = np.array([order[~np.isin(order, columns)] for columns in solved])
        spread = _spread_points(len(drawn) + 1, drawn.shape[1], n_draws, n_sets, seed)
        values = signs[drawn, None] * _quantiles(prior, drawn, spread[1:])
        parts = [_from_priors(mixing, prior, solved, drawn, bases, values)]
        if self.gaussian:
            steps = np.eye(len(order))[:, drawn[0]] - parts[0].maps[0] @ mixing[:, drawn[0]]
            parts.append(
                _gaussian(mixing, self.weighting, steps * signs[drawn[0]], bases.volumes[0], spread[0])
            )
        maps, offsets, constants, slopes = map(np.concatenate, zip(*map(astuple, parts), strict=True))

        # A source's mean energy is 1/p, so this is what a proposal gives its own draws. It is made about 0.
        typical = constants - slopes[:, :-1] @ (1 / prior.exponent)
        self.constants = self._cast(constants[:, None] - np.median(typical))
        self.slopes = self._cast(-slopes)
        self.maps = maps.swapaxes(0, 1)
        self.offsets = self._cast(offsets.swapaxes(0, 1).reshape(len(order), len(maps), n_draws, n_sets))
        self.exponents = self._cast(prior.exponent[:, None])
        self.log_scales = self._cast((prior.exponent * prior.log_scale)[:, None])

    def mean(self, mixtures: Array) -> Array:
        """Real mixtures (m, points) -> the sources' posterior mean, (M, points)."""
        nullspace = self.subspace.nullspace
        latent = np.empty((nullspace.shape[1], mixtures.shape[1]))
        if len(latent):  # with as many channels as sources there is nothing to choose
            for span, samples, _, weights in self._weighted_samples(mixtures):
                latent[:, span] = nullspace.T @ np.einsum("isp,sp->ip", samples, weights)  # eq. 26
        return self.subspace.sources(mixtures, latent)  # eq. 27

    def expectations(self, mixtures: Array, shares: Array) -> tuple[Array, Array]:
        """The E-step (eq. 18) on mixtures (m, points), whose `shares` (points,) sum to 1.

        It gives what `ggd.fit_tally` needs for the M-step: the tally of each source's magnitudes, and its
        second moment. That moment is the new σ², and only β is maximised. Maximising both lets σ² run off.
        """
        tallies, moments = [], []
        for span, samples, logs, weights in self._weighted_samples(mixtures):
            weights *= shares[span]
            tallies.append(tally(logs, weights.ravel()))
            moments.append(np.square(samples).reshape(logs.shape) @ weights.ravel())
        return np.sum(tallies, axis=0), np.sum(moments, axis=0, dtype=float)

    def _weighted_samples(self, mixtures: Array) -> Iterator[tuple[slice, Array, Array, Array]]:
        """For each run of points: samples (M, k, points), log|samples| (M, k·points), weights (k, points)."""
        n_sources, n_proposals, n_draws, n_sets = self.offsets.shape
        # Runs have one length, unlike `spans`, so that one deal of the sets of draws serves them all.
        step = max(CACHE_VALUES // (n_sources * n_proposals * n_draws), 32)
        offsets = self.offsets[..., np.arange(step) % n_sets] if n_sets > 1 else self.offsets
        ceiling = np.log(np.finfo(self.precision).max) - 8  # leaves room to add energies up
        for start in range(0, mixtures.shape[1], step):
            span = slice(start, start + step)
            centres = self._cast(self.maps @ mixtures[:, span])[:, :, None]
            samples = centres + offsets[..., : centres.shape[-1]]
            logs = np.abs(samples).reshape(n_sources, -1)
            logs += 1e-30
            np.log(logs, out=logs)
            energies = np.zeros((n_sources + 1, logs.shape[1]), self.precision)
            own = np.multiply(logs, self.exponents, out=energies[:-1])
            own -= self.log_scales
            np.exp(np.clip(own, -LOG_RANGE, ceiling, out=own), out=own)  # |s/a|^p, eq. 11
            if self.gaussian:
                energies[-1] = self._cast(self.weighting) @ np.square(samples - centres[:, -1:]).reshape(
                    logs.shape
                )
            proposed = self.slopes @ energies  # log q_B for every proposal, once the constants are in
            proposed += self.constants
            np.exp(np.clip(proposed, -LOG_RANGE, LOG_RANGE, out=proposed), out=proposed)
            # −log w = Σ e_i + log Σ q_B. The best sample is scaled to 1, and none may underflow.
            surprise = (own.sum(axis=0) + np.log(proposed.sum(axis=0))).reshape(n_proposals * n_draws, -1)
            weights = np.exp(np.maximum(surprise.min(axis=0) - surprise, -LOG_RANGE / 2))
            weights /= weights.sum(axis=0)
            yield span, samples.reshape(n_sources, *weights.shape), logs, weights

    def _cast(self, values: Array) -> Array:
        return np.ascontiguousarray(values, self.precision)


def _from_priors(
    mixing: Array, prior: Ggd, solved: Array, drawn: Array, bases: Bases, values: Array
) -> Proposals:
    """One proposal a basis: the `drawn` sources (bases, M - m) take `values`; the `solved` follow."""
    each, n_sources = np.arange(len(solved))[:, None], mixing.shape[1]
    maps = np.zeros((len(each), n_sources, len(mixing)))
    maps[each, solved] = bases.inverses
    offsets = np.zeros((len(each), n_sources, values.shape[2]))
    offsets[each, drawn] = values
    offsets -= maps @ (mixing @ offsets)
    slopes = np.zeros((len(each), n_sources + 1))
    slopes[each, drawn] = 1
    # |det A_B| is the Jacobian that puts all proposals' densities on one measure.
    return Proposals(maps, offsets, np.log(bases.volumes) + prior.log_peak[drawn].sum(axis=1), slopes)


def _gaussian(mixing: Array, weighting: Array, steps: Array, volume: float, spread: Array) -> Proposals:
    """The posterior if every β were 0. `steps` (M, M - m) span the nullspace, from a basis of `volume`."""
    deviations = weighting**-0.5
    centre = deviations[:, None] * np.linalg.pinv(mixing * deviations)
    root = np.linalg.qr(steps / deviations[:, None]).R
    root *= np.sign(root.diagonal())[:, None]
    constant = np.log(volume) + np.log(root.diagonal() / np.sqrt(2 * np.pi)).sum()
    slopes = np.append(np.zeros(len(steps)), 0.5)
    offsets = steps @ np.linalg.solve(root, ndtri(spread))
    return Proposals(centre[None], offsets[None], np.array([constant]), slopes[None])


def _own_order(mixing: Array) -> tuple[Array, Array]:
    """An order and signs from the columns' geometry, so that relabelling sources changes no draw."""
    gram = mixing.T @ mixing
    order = np.argsort(np.abs(gram).sum(axis=0).round(9), kind="stable")
    return order, np.where(gram[order[-1]] < 0, -1, 1)


def _quantiles(prior: Ggd, sources: Array, probabilities: Array) -> Array:
    """The quantiles of `sources` (j, k) at `probabilities` (j, k, draws), from a table of each prior."""
    nodes = np.linspace(-14, 14, 113)  # log|s| is nearly straight against the logit of P(|S| < |s|)
    tables = np.log(prior.quantile((1 + expit(nodes)) / 2) + 1e-300)
    signed = 2 * probabilities - 1
    values = logit(np.abs(signed))
    for source, table in enumerate(tables):
        values[sources == source] = np.interp(values[sources == source], nodes, table)
    return np.sign(signed) * np.exp(values)


def _spread_points(n_proposals: int, dimensions: int, n_draws: int, n_sets: int, seed: int) -> Array:
    """Evenly spread probabilities (proposals, dimensions, draws·sets), mirrored so that -x gives -s."""
    half = n_draws * n_sets // 2
    if dimensions < 2:
        points = np.tile((np.arange(half) + 0.5) / (2 * half), (n_proposals, dimensions, 1))
    else:
        runs = _sobol(dimensions, seed)[: n_proposals * half].reshape(n_proposals, n_sets, -1, dimensions)
        points = runs.transpose(0, 3, 2, 1).copy().reshape(n_proposals, dimensions, half)
        points[:, 0] /= 2
    return np.concatenate([points, 1 - points], axis=2).clip(1e-6, 1 - 1e-6)


@lru_cache(4)
def _sobol(dimensions: int, seed: int) -> Array:
    """Enough points for the 70 bases of a 4 × 8 matrix. Each aligned run of 2^k of them is evenly spread."""
    from scipy.stats import qmc  # slow to import

    return qmc.Sobol(dimensions, seed=seed).random(64 * MAX_DRAWS)

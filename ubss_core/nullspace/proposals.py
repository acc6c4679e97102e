"""Where the posterior's samples come from. Every sample satisfies A s = x.

A basis B is a choice of m columns. Its proposal draws the other M − m sources from their priors and solves
for those in B, so it has the density q_B(s) = |det A_B| Π_{i∉B} p_i(s_i). The determinant is the Jacobian
that puts all proposals on one measure. One more, Gaussian, proposal covers light-tailed sources.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit, ndtri

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd
from ubss_core.subspace import Bases

LIGHT_TAILED = 2.0  # with every β above this, the Gaussian proposal earns nothing
GAUSSIAN_WIDTH = 1.3  # a proposal a little wider than its target is safer
MAX_DRAWS = 1024  # a proposal; beyond this the sampling error is far below anything audible
NODES = np.linspace(-14, 14, 113)  # logits of P(|S| < |s|), against which log|s| is nearly straight


@dataclass(frozen=True)
class Draws:
    """Some proposals' samples, which are `maps @ x + offsets`."""

    maps: Array  # (proposals, M, m)
    offsets: Array  # (proposals, M, draws, sets)
    moving: Array  # (proposals, k): the sources that depend on x. The others keep the values that were drawn.


@dataclass(frozen=True)
class Gaussian:
    """The posterior if every β were 0: log q(s) = log_peak − ½ Σ_i weighting_i (s_i − centre_i)²."""

    weighting: Array  # (M,)
    log_peak: float
    draws: Draws  # of one proposal, whose map gives the centre


@dataclass(frozen=True)
class Proposals:
    volumes: Array  # (bases,) |det A_B|, over the largest
    drawn: Array  # (bases, M - m): the sources outside each basis
    from_bases: Draws
    gaussian: Gaussian | None

    @classmethod
    def of(cls, mixing: Array, prior: Ggd, n_draws: int, n_sets: int, seed: int, paired: bool) -> "Proposals":
        """`n_sets` different sets of `n_draws` from each proposal. `paired` is as for `Bases.of`."""
        order, signs = _own_order(mixing)
        if paired:
            order = np.sort(order)
        bases = Bases.of(mixing[:, order], paired=paired)
        volumes, solved = bases.volumes / bases.volumes.max(), order[bases.columns]
        drawn = np.array([[source for source in order if source not in columns] for columns in solved], int)
        spread = _spread_points(len(drawn) + 1, drawn.shape[1], n_draws, n_sets, seed)

        each, n_sources = np.arange(len(solved))[:, None], len(order)
        maps = np.zeros((len(each), n_sources, len(mixing)))
        maps[each, solved] = bases.inverses
        offsets = np.zeros((len(each), n_sources, n_draws * n_sets))
        offsets[each, drawn] = signs[drawn, None] * _quantiles(prior, drawn, spread[1:])
        offsets -= maps @ (mixing @ offsets)
        from_bases = Draws(maps, offsets.reshape(-1, n_sources, n_draws, n_sets), solved)
        if prior.beta.min() >= LIGHT_TAILED:
            return cls(volumes, drawn, from_bases, None)

        # Raising one of the first basis's drawn sources is a step along the nullspace.
        steps = (np.eye(n_sources)[:, drawn[0]] - maps[0] @ mixing[:, drawn[0]]) * signs[drawn[0]]
        normal = ndtri(spread[0]).reshape(-1, n_draws, n_sets)
        return cls(volumes, drawn, from_bases, _gaussian(mixing, prior, steps, volumes[0], normal))

    @property
    def groups(self) -> list[Draws]:
        return [self.from_bases, self.gaussian.draws] if self.gaussian else [self.from_bases]


def _gaussian(mixing: Array, prior: Ggd, steps: Array, volume: float, normal: Array) -> Gaussian:
    """`steps` (M, M - m) span the nullspace, from a basis of `volume`. `normal` is (M - m, draws, sets)."""
    deviations = np.sqrt(GAUSSIAN_WIDTH * prior.variance)
    centre = deviations[:, None] * np.linalg.pinv(mixing * deviations)
    root = np.linalg.qr(steps / deviations[:, None]).R
    root *= np.sign(root.diagonal())[:, None]
    log_peak = np.log(volume) + np.log(root.diagonal() / np.sqrt(2 * np.pi)).sum()
    offsets = np.tensordot(steps @ np.linalg.inv(root), normal, 1)
    return Gaussian(deviations**-2, log_peak, Draws(centre[None], offsets[None], np.arange(len(steps))[None]))


def _own_order(mixing: Array) -> tuple[Array, Array]:
    """An order and signs from the columns' geometry, so that relabelling sources changes no draw."""
    gram = mixing.T @ mixing
    order = np.argsort(np.abs(gram).sum(axis=0).round(9), kind="stable")
    return order, np.where(gram[order[-1]] < 0, -1, 1)


def _quantiles(prior: Ggd, sources: Array, probabilities: Array) -> Array:
    """The quantiles of `sources` (j, k) at `probabilities` (j, k, draws), from a table of each prior."""
    signed = 2 * probabilities - 1
    values = logit(np.abs(signed))
    for source, (beta, variance) in enumerate(zip(prior.beta, prior.variance, strict=True)):
        values[sources == source] = np.interp(
            values[sources == source], NODES, _log_quantiles(beta, variance)
        )
    return np.sign(signed) * np.exp(values)


@lru_cache(64)  # under delays, every bin asks for the same ones
def _log_quantiles(beta: float, variance: float) -> Array:
    return np.log(Ggd.of(beta, variance).quantile((1 + expit(NODES)) / 2) + 1e-300)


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

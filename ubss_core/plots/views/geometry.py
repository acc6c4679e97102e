"""The nullspace made visible (2009, Fig. 2): with three sources in two channels, the solutions are a line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.metrics import sir
from ubss_core.nullspace.ggd import Ggd
from ubss_core.nullspace.lp import minimum_lp
from ubss_core.nullspace.posterior import Posterior
from ubss_core.spatial.panned import as_matrix
from ubss_core.subspace import Subspace, sparsest

SAMPLES = 2000
DRAWS = 64
CURVE_POINTS = 801
SURFACE_STEPS = 8  # to a quarter turn, so that the axes' tips are on the mesh


@dataclass(frozen=True)
class Trials:
    """Samples drawn from a prior and mixed, with four answers for each: l2, l1, Lp (the mode) and mean."""

    prior: Ggd
    space: Subspace
    sources: Array  # (3, samples)
    answers: dict[str, Array]  # each (3, samples)

    @property
    def sirs(self) -> dict[str, float]:
        """Each answer's SIR over all samples, in dB."""
        return {name: sir(self.sources, found) for name, found in self.answers.items()}


@dataclass(frozen=True)
class Line:
    """One sample's solutions, `origin + z × direction`."""

    origin: Array  # A⁺x, (3,)
    direction: Array  # V, (3,)
    plane: Array  # (3, 2), orthonormal axes of the row space
    truth: float  # the true z
    answers: dict[str, float]  # each answer's z
    latent: Array  # (points,), rising values of z
    density: Array  # (points,), the posterior there
    surface: Array  # (3, rows, columns), the prior's level surface through the mode

    def at(self, latent: Array | list[float]) -> Array:
        """z (k,) -> sources (3, k)."""
        return self.origin[:, None] + np.outer(self.direction, latent)  # eq. 4


def draw_trials(mixing: ArrayLike, prior: Ggd, seed: int = 0) -> Trials:
    """For a matrix (2, 3) and a prior for each source. The seed fixes the quantiles drawn."""
    matrix = as_matrix(mixing, 2, 3)
    if prior.beta.shape != (3,) or not (np.all(prior.beta > -1) and np.all(prior.variance > 0)):
        raise InputError("Give each of the three sources a β above −1 and a σ² above 0.", "prior")
    sources = prior.quantile(np.random.default_rng(seed).uniform(1e-6, 1 - 1e-6, (3, SAMPLES)))
    sources *= np.sign(matrix[1] @ sources)  # s and -s are equally likely, so keep the one in view
    mixtures, space, widths = matrix @ sources, Subspace.of(matrix), np.exp(prior.log_scale)
    answers = {
        "l2": space.pseudo_inverse @ mixtures,
        "l1": sparsest(mixtures, matrix),
        "Lp": widths[:, None] * minimum_lp(mixtures, matrix * widths, prior.exponent),
        "mean": Posterior(matrix, prior, DRAWS).mean(mixtures),
    }
    return Trials(prior, space, sources, answers)


def line_of(trials: Trials, sample: int) -> Line:
    prior, origin, direction = trials.prior, trials.answers["l2"][:, sample], trials.space.nullspace[:, 0]
    direction = direction * np.sign(direction[0])
    truth = float(direction @ trials.sources[:, sample])
    answers = {name: float(direction @ found[:, sample]) for name, found in trials.answers.items()}

    reach = max(3 * np.sqrt(prior.variance.mean()), 1.3 * np.abs([truth, *answers.values()]).max())
    offsets = np.geomspace(1e-6, 0.05, 30) * reach  # a sparse prior has a cusp wherever a source is zero
    cusps = (-origin / direction)[:, None] + np.concatenate([-offsets, [0], offsets])
    latent = np.unique(
        [*np.linspace(-reach, reach, CURVE_POINTS), *cusps[abs(cusps) < reach], *answers.values()]
    )
    logs = prior.log_density(origin[:, None] + np.outer(direction, latent)).sum(axis=0)
    density = np.exp(logs - logs.max())
    density /= np.trapezoid(density, latent)

    plane = np.linalg.qr(trials.space.pseudo_inverse)[0]
    surface = level_surface(prior, trials.answers["Lp"][:, sample])
    return Line(origin, direction, plane, truth, answers, latent, density, surface)


def level_surface(prior: Ggd, through: Array) -> Array:
    """The sources as probable as `through` (3,), as a mesh (3, rows, columns)."""
    energy = np.sum(prior.log_peak - prior.log_density(through[:, None])[:, 0])  # Σ|s/a|^p
    quarter = np.pi / 2 / SURFACE_STEPS
    down, around = quarter * np.mgrid[: 2 * SURFACE_STEPS + 1, : 4 * SURFACE_STEPS + 1]
    sphere = np.array([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)]).round(12)
    # A sphere's squared coordinates sum to 1, so they share out the energy.
    sizes = (energy * sphere**2) ** (1 / prior.exponent[:, None, None])
    return np.sign(sphere) * sizes * np.exp(prior.log_scale)[:, None, None]

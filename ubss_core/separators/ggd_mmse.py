"""Kim & Yoo 2009: learn each source's generalized Gaussian by EM, then take the posterior mean."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_whole_number
from ubss_core.base.defaults import EM_ITERATIONS, PAPER_RATE
from ubss_core.base.errors import InputError
from ubss_core.base.threads import THREADS
from ubss_core.nullspace.complex_posterior import ComplexPosterior
from ubss_core.nullspace.ggd import MIN_VARIANCE, Ggd, as_initial_values, fit_tally
from ubss_core.nullspace.posterior import Posterior, draws_for
from ubss_core.separators.base import Problem, Separator, per_point
from ubss_core.separators.room.per_bin import bins_of, per_bin
from ubss_core.signals.stft import Stft, real_points, solve_real

LAPLACE_BETA, SPECTRAL_BETA = 1.0, 4.0  # spectra are far more peaked than waveforms
FITTING_POINTS, BAND_FITTING_POINTS = 2500, 800
FITTING_BINS = 24  # under delays, where each bin needs a posterior of its own
BAND_ITERATIONS = 6
BAND_EDGES_HZ = 125 * np.sqrt(2) ** np.array([0, 1.5, 3, 4, 5, 6, 7, 8, 9.5, 11, 12, 13])
STEP_WORK, MEAN_WORK = 3e6, 1e8  # about 5 ms and 0.1 s; a short signal spends them on more draws
LOUD = 0.25  # of the mean energy: about a sixth of speech's points, with 95 % of its energy


@dataclass(frozen=True)
class Learned:
    """EM's history from iteration 0. σ² is that of the sources' real points, divided by `unit` squared.

    In the time domain `unit` is 1. In the STFT it makes the sources' mean variance about 1.
    """

    beta: Array  # (iterations + 1, M)
    variance: Array  # (iterations + 1, M)
    unit: float
    bands: tuple[tuple[float, Ggd], ...] = ()  # with `per_band`: each band's lower edge in Hz, and its model

    def at(self, iteration: int = -1) -> Ggd:
        return Ggd(self.beta[iteration], self.variance[iteration])


def prepare(
    problem: Problem,
    *,
    beta_init: ArrayLike | None = None,
    variance_init: ArrayLike | None = None,
    n_iter: int = EM_ITERATIONS,
    per_band: bool = False,
    on_iteration: Callable[[Learned], object] | None = None,
) -> Separator:
    """EM starts from peaked sources of equal variance unless told otherwise. `n_iter=0` skips it.

    `per_band` goes on to fit each frequency band on its own. `on_iteration` gets the history so far.
    """
    mixing, transform = problem.mixing, problem.transform
    n_channels, n_sources = mixing.shape
    n_iter = as_whole_number(n_iter, "n_iter")
    if not 0 <= n_iter <= limits.MAX_EM_ITERATIONS:
        raise InputError(f"n_iter must be 0 to {limits.MAX_EM_ITERATIONS}, not {n_iter}.", "n_iter")
    if per_band and problem.room:
        raise InputError("per_band is for pan-pot mixes. For microphones, leave it out.", "per_band")
    coefficients = transform.forward(problem.mixtures)
    points = real_points(coefficients)
    scale = float(np.sqrt(np.mean(points**2) * n_channels / n_sources)) or 1.0  # a typical source's deviation
    unit = scale * problem.level if isinstance(transform, Stft) else 1.0
    to_reported = (scale * problem.level / unit) ** 2
    if beta_init is None:
        beta_init = SPECTRAL_BETA if isinstance(transform, Stft) else LAPLACE_BETA
    beta, variance = as_initial_values(beta_init, variance_init, n_sources)
    if variance_init is not None:
        variance = np.clip(variance, MIN_VARIANCE * to_reported, to_reported / MIN_VARIANCE) / to_reported
    first = Ggd(beta, variance)

    if problem.room:
        steps = _em_by_bins(coefficients / scale, problem, first, n_iter)
    else:
        steps = _em(points / scale, mixing, first, n_iter, FITTING_POINTS, problem.seed)
    history: list[Ggd] = []
    for model in steps:
        history.append(model)
        variances = np.array([step.variance for step in history]) * to_reported
        learned = Learned(np.array([step.beta for step in history]), variances, unit)
        problem.progress(len(history) / (n_iter + 1))
        if on_iteration:
            on_iteration(learned)

    if problem.room:

        def solver_for(matrix: Array) -> Callable[[Array], Array]:
            posterior = ComplexPosterior(matrix, history[-1], problem.seed)
            return lambda part: scale * posterior.mean(part / scale)

        return per_bin(problem, solver_for, learned)

    bands = [(slice(None), scale, history[-1])]
    if per_band and n_iter and isinstance(transform, Stft):
        hertz = transform.frequencies(problem.sample_rate or PAPER_RATE)
        edges = np.unique(
            [0, *np.searchsorted(hertz, BAND_EDGES_HZ[0.8 * hertz[-1] > BAND_EDGES_HZ]), len(hertz)]
        )
        bands = [_fit_band(coefficients, slice(*pair), problem, history[-1]) for pair in pairwise(edges)]
        shown = [(hertz[b.start], Ggd(g.beta, g.variance * (own / scale) ** 2)) for b, own, g in bands]
        learned = replace(learned, bands=tuple(shown))

    def solver(own_scale: float, prior: Ggd) -> Callable[[Array], Array]:
        mean = mean_solver(mixing, prior, points.shape[1], problem.seed)
        return lambda part: own_scale * mean(part / own_scale)

    solvers = [(band, solver(own_scale, prior)) for band, own_scale, prior in bands]
    return per_point(
        problem,
        lambda x: np.concatenate([solve_real(solve, x[:, band]) for band, solve in solvers], 1),
        learned,
    )


def mean_solver(mixing: Array, prior: Ggd, n_points: int, seed: int) -> Callable[[Array], Array]:
    """Real mixtures (m, points) -> (M, points).

    Where draws are dear, the loud points get more of them, and the work is worth sharing among threads.
    """
    few, many = (draws_for(mixing, prior, n_points, MEAN_WORK, loud=loud) for loud in (False, True))
    for_quiet = Posterior(mixing, prior, few, seed)
    if few == many:
        return for_quiet.mean
    for_loud = Posterior(mixing, prior, many, seed)
    mean_energy = np.sum(mixing**2 * prior.variance)

    def mean(points: Array) -> Array:
        loud = np.sum(points**2, axis=0) > LOUD * mean_energy
        sources = np.empty((mixing.shape[1], len(loud)))
        sources[:, loud], sources[:, ~loud] = for_loud.mean(points[:, loud]), for_quiet.mean(points[:, ~loud])
        return sources

    def shared_mean(points: Array) -> Array:
        with ThreadPoolExecutor(THREADS) as threads:
            return np.hstack(list(threads.map(mean, np.array_split(points, THREADS, axis=1))))

    return shared_mean


def _em(points: Array, mixing: Array, model: Ggd, n_iter: int, n_points: int, seed: int) -> Iterator[Ggd]:
    """The initial model, then the model after each step, for real mixtures (m, points)."""
    yield model
    taken, shares = _loud_choice(np.einsum("in,in->n", points, points), n_points)
    sample = points[:, taken]
    for _ in range(n_iter):
        draws = draws_for(mixing, model, sample.shape[1], STEP_WORK)
        model = fit_tally(*Posterior(mixing, model, draws, seed, varied=True).expectations(sample, shares))
        yield model


def _em_by_bins(coefficients: Array, problem: Problem, model: Ggd, n_iter: int) -> Iterator[Ggd]:
    """`_em` for coefficients (m, bins, frames) whose every bin has its own matrix, but one model for all."""
    yield model
    assert isinstance(problem.transform, Stft)
    bins, samples = bins_of(problem, problem.transform), []
    # Loud bins are taken more often and count less, as loud points are.
    taken, bin_shares = _loud_choice(np.sum(np.abs(coefficients) ** 2, axis=(0, 2)), FITTING_BINS)
    for index, bin_share in zip(taken, bin_shares, strict=True):
        points = bins[index].axes @ coefficients[:, index]
        frames, shares = _loud_choice(np.sum(np.abs(points) ** 2, axis=0), FITTING_POINTS // FITTING_BINS)
        samples.append((bins[index].reduced, points[:, frames], bin_share * shares))
    for _ in range(n_iter):
        parts = [
            ComplexPosterior(matrix, model, problem.seed).expectations(*sample) for matrix, *sample in samples
        ]
        model = fit_tally(*(np.sum(values, axis=0) for values in zip(*parts, strict=True)))
        yield model


def _fit_band(coefficients: Array, band: slice, problem: Problem, whole: Ggd) -> tuple[slice, float, Ggd]:
    """The band, its own scale, and its model at that scale."""
    points = real_points(coefficients[:, band])
    scale = float(np.sqrt(np.mean(points**2))) or 1.0
    start = Ggd.of(np.minimum(whole.beta, 3), 1.0)
    *_, model = _em(points / scale, problem.mixing, start, BAND_ITERATIONS, BAND_FITTING_POINTS, problem.seed)
    problem.progress(1)  # a chance to abandon the work
    return band, scale, model


def _loud_choice(energies: Array, count: int) -> tuple[Array, Array]:
    """Indices of about `count` of the points with these energies (n,), and the share that each stands for.

    A few loud points carry most of a sparse source's variance, so they are taken more often, and count less.
    """
    n_points = len(energies)
    if n_points <= count:
        return np.arange(n_points), np.full(n_points, 1 / n_points)
    chances = np.minimum((1 + energies / (energies.mean() or 1)) * count / (2 * n_points), 1)
    taken = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0))
    shares = 1 / chances[taken]
    return taken, shares / shares.sum()

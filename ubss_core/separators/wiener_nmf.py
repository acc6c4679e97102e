"""`wiener-nmf`: the posterior mean, with local variances refined by non-negative matrix factorisation."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress
from ubss_core.base.threads import THREADS
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.filter import in_bins, posterior_mean, power
from ubss_core.separators.wiener.local import Stretch, local_sources, smoothed, stretch_separator

# Each round's two windows in ms, whose results are averaged, and the frequency in Hz up to which it works.
ROUNDS = (((64, 128), 24_000), ((48, 96), 8000), ((64, 128), 4000), ((64, 128), 4000), ((64, 128), 2000))
COMPONENTS = 36  # for ten seconds of a source
UPDATES = 20
TINY = 1e-9


def prepare(problem: Problem) -> Separator:
    return stretch_separator(problem, partial(estimate, seed=problem.seed))


def estimate(stretch: Stretch, progress: Progress, seed: int) -> Array:
    """The stretch's sources, (M, k)."""
    sources = local_sources(stretch)
    rng = np.random.default_rng(seed)
    with ThreadPoolExecutor(THREADS) as threads:
        for done, (windows_ms, top_hz) in enumerate(ROUNDS, 1):
            first, second = threads.map(partial(_refine, stretch, sources, top_hz), windows_ms, rng.spawn(2))
            sources = (first + second) / 2
            progress(done / len(ROUNDS))
    return sources


def low_rank(values: Array, n_components: int, rng: np.random.Generator) -> Array:
    """The NMF of each of the positive matrices (M, bins, frames), by Lee and Seung's updates for KL."""
    n_sources, n_bins, n_frames = values.shape
    # Every source has the same start, so their order does not matter.
    spectra = np.tile(rng.random((n_bins, n_components), np.float32) + 0.1, (n_sources, 1, 1))
    gains = np.tile(rng.random((n_components, n_frames), np.float32) ** 3 + 0.01, (n_sources, 1, 1))
    for target, w, h in zip(values, spectra, gains, strict=True):  # one source at a time stays in cache
        ratio = np.empty_like(target)
        for _ in range(UPDATES):
            np.divide(target, np.matmul(w, h, out=ratio), out=ratio)
            w[:] = w * (ratio @ h.T) / h.sum(axis=1) + TINY
            np.divide(target, np.matmul(w, h, out=ratio), out=ratio)
            h[:] = h * (w.T @ ratio) / w.sum(axis=0)[:, None] + TINY
    return spectra @ gains


def _refine(
    stretch: Stretch, sources: Array, top_hz: float, window_ms: float, rng: np.random.Generator
) -> Array:
    """Better sources (M, k), from one window."""
    stft = stretch.stft(window_ms)
    band = stretch.band(stft, top_hz)
    coefficients = stft.forward(sources)
    powers = power(coefficients[band]) + TINY
    seconds = sources.shape[1] / stretch.sample_rate
    n_components = max(2, round(COMPONENTS * np.sqrt(seconds / 10)))
    # Fitting magnitudes keeps the loudest points from taking every component.
    model = low_rank(np.sqrt(powers), n_components, rng) ** 2
    # Step past the model, away from the estimate it was fitted to, which still holds the old errors.
    variances = model * np.sqrt(model / (smoothed(powers) + 0.01 * model + TINY))
    heard, noise = stft.forward(stretch.mixtures)[band], in_bins(stretch.noise_in(stft), band[1])
    coefficients[band] = posterior_mean(stretch.mixing, variances, heard, noise)
    return stft.inverse(coefficients, sources.shape[1])

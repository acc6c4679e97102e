"""The stages in order: mixtures -> mixing matrix -> source model -> sources."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ubss_core import blocks, limits
from ubss_core.channels import Channels
from ubss_core.checks import as_matrix, as_mixtures, as_signals
from ubss_core.directions import angles, in_standard_form
from ubss_core.errors import InputError
from ubss_core.kinds import Array, Progress, no_progress, part_of
from ubss_core.methods import BEST_MIXING_METHOD, BEST_SEPARATOR, MIXING_METHODS, SEPARATORS, Method, look_up
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.fit import Fit, check_fit
from ubss_core.separators.base import Problem
from ubss_core.stft import PAPER_RATE, PAPER_WINDOW_MS, Samples, Stft, Transform
from ubss_core.threads import one_blas_thread

Domain = Literal["stft", "time"]

MAX_FLOAT64_VALUES = 1 << 26  # half a gigabyte
CONTEXT_SECONDS = 0.5  # what a separator with its own windows is shown beyond each block


@dataclass(frozen=True)
class Separation:
    """`outer(mixing[:, i], sources[i])` is source i's share of the mixtures, at its true level."""

    sources: Array  # (M, n); float32 if the mixtures were, or if it is very large
    mixing: Array  # (m, M)
    method: str
    model: Any = None  # what the separator learned, such as EM's history
    estimate: MixingEstimate | None = None  # None when the matrix was given
    fit: Fit | None = None  # whether the mixing is instantaneous; measured for audio with no given matrix

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the result, each with a remedy."""
        return doubts(self.fit, self.estimate)


def doubts(fit: Fit | None, estimate: MixingEstimate | None) -> tuple[str, ...]:
    """A recording that doesn't fit the model explains whatever else went wrong, so that is said alone."""
    if fit and not fit.fits:
        return (fit.message,)
    return estimate.warnings if estimate else ()


@one_blas_thread()
def estimate_mixing(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    method: str = BEST_MIXING_METHOD,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> MixingEstimate:
    """Estimate the matrix (m, M) blindly from mixtures (m, n), as unit columns in a stable order and sign.

    With `n_sources=None` the sources are counted. `options` go to the method, such as `epsilon` for `ssd`.
    """
    estimator = look_up(MIXING_METHODS, method)
    _check_options(options, estimator)
    _check_basics(domain, sample_rate, seed)
    if n_sources is not None:
        limits.check_source_count(n_sources)
        n_sources = int(n_sources)
    signals = as_mixtures(mixtures, sample_rate)
    rate = int(sample_rate or PAPER_RATE)
    stft = Stft.of(rate, window_ms, overlap, window)
    channels = Channels.of(signals)
    channels.refuse_identical()
    if len(channels.kept) == 1:
        return _one_direction(channels, n_sources or 1)
    independent = signals if len(channels.kept) == len(signals) else signals[channels.kept]
    observation = Observation(independent, channels.level, rate, stft, n_sources, domain, seed, progress)
    if n_sources is None and not estimator.counts:
        counted = MIXING_METHODS[BEST_MIXING_METHOD].load()(replace(observation, progress=no_progress))
        observation = replace(observation, n_sources=counted.mixing.shape[1])
    found: MixingEstimate = estimator.load()(observation, **options)
    return replace(found, mixing=in_standard_form(channels.lift @ found.mixing))


@one_blas_thread()
def separate(
    mixtures: ArrayLike,
    sample_rate: int | None = None,
    n_sources: int | None = None,
    *,
    mixing: ArrayLike | None = None,
    mixing_method: str = BEST_MIXING_METHOD,
    method: str | None = None,
    domain: Domain = "stft",
    window_ms: float = PAPER_WINDOW_MS,
    overlap: float = 0.5,
    window: str = "hann",
    seed: int = 0,
    references: ArrayLike | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Separation:
    """Separate mixtures (m, n) into sources (M, n).

    mixing: a known matrix (m, M), used as given. Otherwise `mixing_method` estimates it.
    method: a name in `SEPARATORS`. The default is `wiener-net`, or `ggd-mmse` with `domain="time"`.
    references: the true sources (M, n). Only the oracles are shown them.
    options: go to whichever of the two methods takes them, such as `epsilon` or `beta_init`.
    """
    _check_basics(domain, sample_rate, seed)
    separator = look_up(SEPARATORS, method or BEST_SEPARATOR[domain])
    estimator = look_up(MIXING_METHODS, mixing_method)
    _check_options(options, separator, *([estimator] if mixing is None else []))
    if separator.own_stft and domain == "time":
        raise InputError(f"{separator.name} works only in the STFT domain. Use that, or ggd-mmse.", "domain")
    signals = as_mixtures(mixtures, sample_rate)
    transform = (
        Stft.of(sample_rate or PAPER_RATE, window_ms, overlap, window) if domain == "stft" else Samples()
    )
    estimate = None
    if mixing is None:
        estimate = estimate_mixing(
            signals,
            sample_rate,
            n_sources,
            method=mixing_method,
            domain=domain,
            window_ms=window_ms,
            overlap=overlap,
            window=window,
            seed=seed,
            progress=part_of(progress, 0, 0.1),
            **_options_of(estimator, options),
        )
        matrix, progress = estimate.mixing, part_of(progress, 0.1, 1)
    else:
        matrix = as_matrix(mixing, len(signals), n_sources)

    channels = Channels.of(signals)
    if angles(np.ones((len(matrix), 1)), matrix).min() > 0.1:  # else it may be one centred source, alone
        channels.refuse_identical()
    truth = _references_for(separator, references, (matrix.shape[1], signals.shape[1]))
    problem, reduce = _pose(signals, channels, matrix, transform)
    step_progress = part_of(progress, 0, 0.2)  # the fit's, then each block's in turn
    problem = replace(problem, sample_rate=sample_rate, seed=seed, progress=lambda done: step_progress(done))
    fitted = separator.load()(problem, **_options_of(separator, options))

    def process(span: slice, block_progress: Progress) -> Array:
        nonlocal step_progress
        step_progress = block_progress
        shown = [] if truth is None else [truth[:, span] / problem.level]
        return np.multiply(fitted.apply(reduce @ signals[:, span], *shown), problem.level, dtype=float)

    shape = (matrix.shape[1], signals.shape[1])
    compact = (
        shape[0] * shape[1] > MAX_FLOAT64_VALUES and 1e-20 < problem.level < 1e20
    )  # float32's safe range
    sources = np.empty(shape, np.float32 if compact else signals.dtype)
    margin = int(CONTEXT_SECONDS * sample_rate) if separator.own_stft and sample_rate else 2 * transform.size
    blocks.stitch(process, sources, margin, transform.hop, part_of(progress, 0.2, 1))
    fit = check_fit(signals, sample_rate) if estimate and sample_rate and domain == "stft" else None
    return Separation(sources, matrix, separator.name, fitted.model, estimate, fit)


def _pose(signals: Array, channels: Channels, matrix: Array, transform: Transform) -> tuple[Problem, Array]:
    """The problem at unit scale and full row rank, and the map (rank, m) that takes the mixtures there."""
    gain = float(np.sqrt(np.sum(matrix**2) / matrix.shape[1]))
    rotation = channels.useful_axes(matrix)  # with spare channels, this is least squares
    level = channels.level * np.sqrt(len(matrix) / len(rotation))
    reduce = rotation / level
    excerpt = reduce @ blocks.fitting_excerpt(signals)
    return Problem(excerpt, rotation @ matrix / gain, transform, level=float(level / gain)), reduce


def _one_direction(channels: Channels, n_sources: int) -> MixingEstimate:
    """Everything heard comes from one direction; any other source asked for gets an unused one."""
    axes = np.linalg.svd(channels.lift)[0]
    turns = np.arange(n_sources) * np.pi / n_sources
    warning = (
        "All channels carry the same sound at different levels: one source, or a mono recording. "
        "There is nothing to separate; use a recording whose sources sit at different positions."
    )
    return MixingEstimate(
        in_standard_form(axes[:, :2] @ np.array([np.cos(turns), np.sin(turns)])), (warning,)
    )


def _check_basics(domain: str, sample_rate: int | None, seed: int) -> None:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.", "seed")
    if domain not in BEST_SEPARATOR:
        raise InputError(f'Unknown domain {domain!r}. Choose "stft" or "time".', "domain")
    if domain == "stft" and sample_rate is None:
        raise InputError('Give the sample rate in Hz, or use domain="time".', "sample_rate")


def _options_of(method: Method, options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in method.options if name in options}


def _check_options(options: dict[str, Any], *methods: Method) -> None:
    known = [name for method in methods for name in method.options]
    for name in options.keys() - known:
        names = " with ".join(method.name for method in methods)
        takers = [m.name for m in (*SEPARATORS.values(), *MIXING_METHODS.values()) if name in m.options]
        remedy = (
            f"It is for {' and '.join(takers)}" if takers else f"Its options: {', '.join(known) or 'none'}"
        )
        raise InputError(f"{names} has no option {name!r}. {remedy}.", name)


def _references_for(separator: Method, references: ArrayLike | None, shape: tuple[int, int]) -> Array | None:
    if not separator.oracle:
        return None
    truth = None if references is None else as_signals(references, "references", "sources")
    if truth is None or truth.shape != shape:
        raise InputError(
            f"{separator.name} is an oracle: it needs the true sources as `references`, shaped {shape} and "
            "in the order of the matrix's columns.",
            "method",
        )
    return truth

"""The single-source test (2009, eq. 7).

Where one source sounds alone, X = a·S, so the ratio of two channels is real. Where several sound it is
complex. The test keeps the loud points whose ratios have an imaginary part below ε.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import EPSILON
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import Observation
from ubss_core.mixing.points import energy, loudest_of, require_points, spectrum, unit_blocks

Denominator = Literal["strongest", "first"]

FEW_POINTS = 50  # for each source


@dataclass(frozen=True)
class Candidates:
    """The loud points of one block: everything about the test that doesn't depend on ε."""

    points: Array  # (m, N) complex, at unit level
    ratios: Array  # (m, N) the real part of each point over its denominator (eq. 8)
    imaginary: Array  # (N,) the length of the imaginary part, which ε limits (eq. 7)
    bins: Array  # (N,)
    frames: Array  # (N,) in the time domain, samples


def plane(block: Array, observation: Observation) -> Array:
    """Signals (rows, n) as complex points (rows, bins, frames).

    In the time domain each sample is paired with the next as real and imaginary part, so that the same
    test asks whether both lie on one line.
    """
    if observation.domain == "stft":
        return spectrum(block, observation.stft)
    return (block + 1j * np.roll(block, -1, axis=1))[:, None]


def candidates_of(
    block: Array, observation: Observation, loudest: float, denominator: Denominator
) -> Candidates:
    """The candidates of one block (m, n) at unit level."""
    coefficients = plane(block, observation)
    levels = energy(coefficients.real)
    if observation.domain == "stft":  # section IV: both parts must be loud
        levels = np.minimum(levels, energy(coefficients.imag))
    bins, frames = np.unravel_index(loudest_of(levels, loudest), levels.shape)
    points = coefficients[:, bins, frames]
    sizes = np.abs(points)
    rows = sizes.argmax(axis=0) if denominator == "strongest" else np.zeros(len(bins), int)
    each = np.arange(len(bins))
    usable = sizes[rows, each] > 1e-12 * sizes.max(axis=0)  # eq. 7: the denominator is not zero
    ratios = points[:, usable].astype(complex) / points[rows, each][usable]
    imaginary = np.linalg.norm(ratios.imag, axis=0)
    return Candidates(points[:, usable], ratios.real.copy(), imaginary, bins[usable], frames[usable])


def picked_blocks(
    observation: Observation, epsilon: float, loudest: float, denominator: Denominator
) -> Iterator[Candidates]:
    """Each block's points that pass the test. It refuses an ε that leaves fewer points than sources."""
    if not 0 < epsilon < np.inf:
        raise InputError(f"ε must be a number above 0, not {epsilon:g}. Try {EPSILON}.", "epsilon")
    needed, loud, passed = observation.n_sources or 1, 0, 0
    smallest = np.empty(0)
    for block in unit_blocks(observation):
        candidates = candidates_of(block, observation, loudest, denominator)
        picked = candidates.imaginary < epsilon  # eq. 7
        loud, passed = loud + len(picked), passed + int(picked.sum())
        if passed < needed:
            smallest = np.sort(np.append(smallest, candidates.imaginary))[: needed * FEW_POINTS]
        yield Candidates(*(values[..., picked] for values in vars(candidates).values()))
    require_points(loud, needed)
    if passed < needed:
        points = "point" if passed == 1 else "points"
        raise InputError(
            f"ε = {epsilon:.2g} picks {passed or 'no'} {points}, and each of the {needed} "
            f"sources needs at least one. Raise it to about {1.1 * smallest[-1]:.2g}.",
            "epsilon",
        )


def scarcity_warnings(passed: int, n_sources: int) -> tuple[str, ...]:
    if passed >= FEW_POINTS * n_sources:
        return ()
    return (
        f"Only {passed} points passed the single-source test, which is few for {n_sources} sources, so the "
        "matrix may be wrong. Raise ε or use local-pca.",
    )

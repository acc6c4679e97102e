"""Kim & Yoo 2006: the most probable sources under a GGD whose exponent follows each source's kurtosis.

Solving (eq. 14) and setting the exponents (eq. 18) alternate until the exponents stay as they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.nullspace.lp import minimum_lp
from ubss_core.separators.base import Problem, Separator, per_real_point
from ubss_core.signals.statistics import kurtosis
from ubss_core.signals.stft import real_points
from ubss_core.subspace import Bases

RULES = ("auto", "kurtosis", "speech")
FLAT, PEAKED, SPARSE = 3.0, 1.0, 0.8
SPARSE_KURTOSIS = 2.0
MIN_EXPONENT, MAX_EXPONENT = 0.1, 8.0
MAX_ROUNDS = 8
FITTING_POINTS = 10_000


@dataclass(frozen=True)
class ExponentFit:
    exponents: Array  # (rounds, M); the last row is the one used
    kurtoses: Array  # (rounds, M), of the sources that each row of exponents gave


def prepare(
    problem: Problem, *, exponent_rule: str = "auto", exponents: Sequence[float] | float | None = None
) -> Separator:
    """`exponents`, one or one a source, fixes them. Otherwise `exponent_rule` sets them:

    kurtosis: 3 for a negative kurtosis, else 1.
    speech: 0.8 for a kurtosis above 2, else 1.
    auto: the first if any source is sub-Gaussian, else the second.
    """
    mixing = problem.mixing
    points = real_points(problem.transform.forward(problem.mixtures))
    level = typical_size(points)
    if points.shape[1] > FITTING_POINTS:
        points = np.random.default_rng(problem.seed).choice(points, FITTING_POINTS, replace=False, axis=1)
    points = points / level
    if exponents is None:
        tried = [first_exponents(points, mixing, exponent_rule)]
    else:
        tried = [checked_exponents(exponents, mixing.shape[1])]
    kurtoses = []
    while True:
        kurtoses.append(kurtosis(minimum_lp(points, mixing, tried[-1])))
        problem.progress(len(tried) / MAX_ROUNDS)
        following = exponents_for(kurtoses[-1], exponent_rule)
        if exponents is not None or len(tried) == MAX_ROUNDS or any((following == t).all() for t in tried):
            break
        tried.append(following)
    fit = ExponentFit(np.array(tried), np.array(kurtoses))
    return per_real_point(problem, lambda x: level * minimum_lp(x / level, mixing, tried[-1]), fit)


def typical_size(points: Array) -> float:
    """The median RMS across channels of the points (m, points) that aren't silent.

    The paper fixes r = 1, so its answer depends on the signal's level. Working in this unit puts a typical
    point at 1, where |s|³ overtakes |s|, whatever the level and however tall the rare peaks.
    """
    sizes = np.sqrt(np.mean(points**2, axis=0))
    return float(np.median(sizes[sizes >= 1e-4 * sizes.max()])) or 1.0


def exponents_for(kurtoses: Array, rule: str) -> Array:
    """Kurtoses (M,) -> exponents (M,), by one of `RULES`."""
    if rule not in RULES:
        raise InputError(f"Unknown exponent_rule {rule!r}. Choose from {', '.join(RULES)}.", "exponent_rule")
    if rule == "kurtosis" or (rule == "auto" and kurtoses.min() < 0):
        return np.where(kurtoses < 0, FLAT, PEAKED)  # section 5
    return np.where(kurtoses > SPARSE_KURTOSIS, SPARSE, PEAKED)  # section 6


def first_exponents(points: Array, mixing: Array, rule: str) -> Array:
    """A start (M,) from blends of the channels that cancel m - 1 sources each.

    The paper gives no start, and p = 1 is a trap: l1 makes every source look super-Gaussian. A blend with
    a negative kurtosis must hold a sub-Gaussian source, so each source takes its lowest blend's kurtosis.
    """
    blends = Bases.of(mixing).inverses.reshape(-1, len(mixing))
    gains = np.abs(blends @ mixing)
    heard = gains > 0.1 * gains.max(axis=1, keepdims=True)
    kurtoses = np.where(heard, kurtosis(blends @ points)[:, None], SPARSE_KURTOSIS + 1)
    return exponents_for(kurtoses.min(axis=0), rule)


def checked_exponents(exponents: Sequence[float] | float, n_sources: int) -> Array:
    """One exponent, or one a source -> (M,)."""
    try:
        values = np.broadcast_to(np.asarray(exponents, dtype=float), n_sources)
    except (TypeError, ValueError):
        raise InputError(
            f"Give one exponent, or one for each of the {n_sources} sources.", "exponents"
        ) from None
    if not np.all((values >= MIN_EXPONENT) & (values <= MAX_EXPONENT)):
        raise InputError(f"Each exponent must be {MIN_EXPONENT:g} to {MAX_EXPONENT:g}. Try 1.", "exponents")
    return values

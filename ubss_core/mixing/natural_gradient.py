"""Kim & Yoo 2006, section 5: infer a batch's sources, reset their exponents, move the matrix, repeat.

The rule climbs to the nearest optimum from a random start, so it can put two columns on one source.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.points import dc_offset
from ubss_core.nullspace.lp import minimum_lp
from ubss_core.separators.ggd_map import checked_exponents, exponents_for, first_exponents, typical_size
from ubss_core.signals import blocks
from ubss_core.signals.directions import angles, closest_pair, in_standard_form, random_matrix, unit_columns
from ubss_core.signals.statistics import kurtosis
from ubss_core.signals.stft import real_points

BATCH = 500
START_DEGREES = 30.0
MAX_BATCHES = 5000
FIRST_RATE, LAST_RATE = 0.3, 0.02  # the paper gives neither a rate nor a number of batches
RESTART_EVERY = 10  # batches: one pass over the paper's 5,000 samples
LOUDEST = 0.2  # the share of TF points that are learned from
CROWDED_DEGREES = 5.0
LEAST_DEGREES = 1.0  # columns with p = 3 attract each other, and parallel ones make no usable matrix
RAMP = 0.05  # of a typical point's size


@dataclass(frozen=True)
class Learning:
    """The course of learning. Entry 0 is the start; sources are in the order of the final estimate."""

    columns: Array  # (batches + 1, rank, M), unit columns
    exponents: Array  # (batches + 1, M)
    kurtoses: Array  # (batches, M), of each batch's inferred sources


def estimate(
    observation: Observation,
    *,
    exponent_rule: str = "auto",
    fixed_exponent: float | None = None,
    n_batches: int = 200,
) -> MixingEstimate:
    """`exponent_rule` is as for ggd-map. `fixed_exponent=1` gives the paper's l1 rival (Lee et al., 1999)."""
    if n_batches not in range(1, MAX_BATCHES + 1):
        raise InputError(f"n_batches must be a whole number from 1 to {MAX_BATCHES}.", "n_batches")
    n_sources = observation.n_sources or len(observation.mixtures)
    fixed = None if fixed_exponent is None else checked_exponents(fixed_exponent, n_sources)
    rng = np.random.default_rng(observation.seed)
    points = _training_points(observation)
    axes = np.eye(len(points))
    if n_sources < len(points):  # spare channels hold no source, so learn within the strongest axes
        axes = np.linalg.eigh(points @ points.T)[1][:, -n_sources:]
    points = axes.T @ points
    mixing = _start(len(points), n_sources, rng)

    columns, exponents, kurtoses = [mixing], [], []
    for batch, rate in enumerate(np.geomspace(FIRST_RATE, LAST_RATE, int(n_batches))):
        if fixed is not None:
            p = fixed
        elif batch % RESTART_EVERY == 0:  # else an early p = 1 confirms itself for good
            p = first_exponents(points[:, rng.integers(points.shape[1], size=5000)], mixing, exponent_rule)
        exponents.append(p)
        sources = minimum_lp(points[:, rng.integers(points.shape[1], size=BATCH)], mixing, p)
        kurtoses.append(kurtosis(sources))
        # A score that is steep at zero makes learning chaotic, so it is capped and its jump is a ramp.
        magnitudes = np.maximum(np.abs(sources), p[:, None] < 1)
        scores = -p[:, None] * magnitudes ** (p[:, None] - 1) * np.clip(sources / RAMP, -1, 1)  # eq. 21
        moments = scores @ sources.T / BATCH
        # Dividing by the diagonal makes the step independent of each source's level.
        moments /= np.maximum(-moments.diagonal(), -0.1 * moments.diagonal().mean() + 1e-30)
        step = -mixing @ (moments + np.eye(n_sources))  # eq. 19
        moved = unit_columns(mixing + rate * step / np.maximum(np.linalg.norm(step, axis=0), 1))
        merging = np.sum(angles(moved, moved) < LEAST_DEGREES, axis=0) > 1
        mixing = np.where(merging, mixing, moved)
        columns.append(mixing)
        p = exponents_for(kurtoses[-1], exponent_rule) if fixed is None else fixed
        observation.progress((batch + 1) / n_batches)

    history = axes @ np.array(columns)
    final = in_standard_form(history[-1])
    order = np.abs(final.T @ history[-1]).argmax(axis=1)
    learning = Learning(
        history[..., order], np.array([*exponents, p])[:, order], np.array(kurtoses)[:, order]
    )
    return MixingEstimate(final, _doubts(final, learning), learning)


def _training_points(observation: Observation) -> Array:
    """Real points (m, points) in the observation's domain, at ggd-map's working level."""
    points = (blocks.fitting_excerpt(observation.mixtures) - dc_offset(observation)) / observation.level
    if observation.domain == "stft":  # most TF points are nearly empty, and a batch of them teaches nothing
        points = real_points(observation.stft.forward(points))
        energy = np.sum(points**2, axis=0)
        points = points[:, energy >= np.quantile(energy, 1 - LOUDEST)]
    return points / typical_size(points)


def _start(n_channels: int, n_sources: int, rng: np.random.Generator) -> Array:
    """Random unit columns (m, M) at least 30° apart, or evenly spread where a plane has no room for that."""
    if n_channels == 1:
        return np.ones((1, n_sources))
    if n_channels > 2:
        return random_matrix(n_channels, n_sources, rng, max_condition=1e3, min_degrees=START_DEGREES)
    least = min(START_DEGREES, 180 / n_sources)
    gaps = least + (180 - least * n_sources) * rng.dirichlet(np.ones(n_sources))
    turns = np.radians(rng.uniform(0, 180) + gaps.cumsum())
    return np.array([np.cos(turns), np.sin(turns)])


def _doubts(mixing: Array, learning: Learning) -> tuple[str, ...]:
    if learning.exponents[-1].min() > 2 and mixing.shape[1] > len(mixing):
        return (
            "Every source looks sub-Gaussian. Such mixtures show almost no directions, so these columns "
            "are little better than a guess. Give the matrix if you know it.",
        )
    if mixing.shape[1] > 1 and closest_pair(mixing)[2] < CROWDED_DEGREES:
        if learning.exponents[-1].max() > 2:
            return (
                "Two columns merged, as this rule makes neighbouring sub-Gaussian sources' columns do. Those "
                "two estimates are one signal. Give the matrix if you know it.",
            )
        return ("Two columns settled on one direction, so a source may be missed. Try another seed, or ssd.",)
    return ()

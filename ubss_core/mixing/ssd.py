"""Single-source detection (2009, section IV), made safe for any matrix.

Three departures from the paper. Each point is divided by its strongest channel, which is never near zero.
Columns are density peaks of sign-free directions, which stray points can't drag as they do a mean. And where
a peak is doubtful, the points that failed the test get a say too (`overlaps`).
"""

from dataclasses import replace

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import EPSILON, LOUDEST
from ubss_core.base.progress import no_progress
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.overlaps import POINTS, mended
from ubss_core.mixing.peaks import MAX_VOTES, Peaks, find_peaks
from ubss_core.mixing.points import VOTES_IN_ALL, Votes, at_most, block_count, energy, patches_of, unit_blocks
from ubss_core.mixing.single_source import candidates_of, picked_blocks, scarcity_warnings
from ubss_core.signals.directions import unit_columns

WIDEST = 0.3  # radians
BLURS = (0.0, 0.04, 0.12)  # radians


def estimate(
    observation: Observation, *, epsilon: float = EPSILON, loudest: float = LOUDEST, overlaps: bool = True
) -> MixingEstimate:
    """epsilon: the largest imaginary part that passes. loudest: the share of TF points that is tested.

    overlaps: False leaves every column to the points that passed, as the paper does.
    """
    rng, stft, rate = np.random.default_rng(observation.seed), observation.stft, observation.sample_rate
    parts, passed = [], 0
    for number, picked in enumerate(picked_blocks(observation, epsilon, loudest, "strongest")):
        patches = picked.frames
        if observation.domain == "stft":
            patches = patches_of(number, picked.frames * stft.hop / rate, picked.bins * rate / stft.size)
        # A point that passes at ε lies within about ε of its column.
        spreads = np.full(len(patches), min(epsilon, WIDEST))
        votes = Votes(unit_columns(picked.ratios), spreads, energy(picked.points) ** 0.25, patches)
        parts.append(votes.thinned(min(MAX_VOTES, VOTES_IN_ALL // block_count(observation)), rng))
        passed += len(votes)
    peaks = _clearest(Votes.joined(parts), observation.n_sources, rng)
    if overlaps and peaks.doubtful and len(observation.mixtures) > 2 and len(peaks.sureness) > 2:
        loud, n_sure = _loud(observation, loudest, rng), len(peaks.sureness) - peaks.doubtful
        peaks = replace(peaks, directions=mended(peaks.directions, loud, rng, n_sure))
    warnings = scarcity_warnings(passed, len(peaks.sureness))
    if peaks.doubtful:
        warnings += (
            f"The picked points show no clear line for {peaks.doubtful} of the {len(peaks.sureness)} "
            "columns, so the matrix may be wrong. Check the number of sources, try another ε or local-pca.",
        )
    return MixingEstimate(peaks.directions, warnings, peaks)


def _loud(observation: Observation, loudest: float, rng: np.random.Generator) -> Array:
    """Some of the points that were tested, (m, N)."""
    parts = []
    for block in unit_blocks(replace(observation, progress=no_progress)):
        points = candidates_of(block, observation, loudest, "strongest").points
        parts.append(points[:, at_most(points.shape[1], POINTS, rng)])
    return np.hstack(parts)


def _clearest(votes: Votes, n_sources: int | None, rng: np.random.Generator) -> Peaks:
    """Noise scatters the picked points by more than ε, so doubtful peaks are sought again with more blur."""
    tries = []
    for blur in BLURS:
        tries.append(find_peaks(replace(votes, spreads=np.maximum(votes.spreads, blur)), n_sources, rng))
        if not tries[-1].doubtful:
            break
    return max(tries, key=lambda peaks: np.log(peaks.sureness.clip(0.1)).sum())

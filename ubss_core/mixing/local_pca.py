"""The default estimator: pure neighbourhoods vote for their principal direction.

Where one source sounds alone, the real covariance of neighbouring TF points has rank one, and its
principal axis is that source's column. The remaining variance says how far off the axis may be. Unlike
the single-source test this needs no threshold, since an impure neighbourhood just casts a vaguer vote.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.column_audition import auditioned
from ubss_core.mixing.counting import Tally, overcount_doubts
from ubss_core.mixing.joint_fit import improved
from ubss_core.mixing.peaks import SURE, Peaks, ranked_modes, surest
from ubss_core.mixing.points import (
    VOTES_IN_ALL,
    Votes,
    block_count,
    energy,
    largest,
    patches_of,
    require_points,
    spectrum,
    unit_blocks,
)
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import Stft

WINDOWS_MS = (12, 32, 64, 128)  # short windows find onsets and gaps, long ones partials
QUIETEST = 1e-4  # of the recording's mean power; rounding invents directions below it
CODEC_HZ = 4000  # above this that floor rises steeply, since lossy codecs blend the channels there
MAX_IMPURITY, LEAST_IMPURITY = 0.12, 1e-3  # the variance off the principal axis, as a share
KEPT = 20_000  # neighbourhoods from each block and window


def estimate(observation: Observation) -> MixingEstimate:
    """With `n_sources=None` it counts the sources. It chooses its own windows."""
    rng = np.random.default_rng(observation.seed)
    votes, modes = voted_modes(observation, rng)
    given, verdict = observation.n_sources, None
    # The audition knows sound alone, and isn't needed if the peaks bear out a given count.
    if observation.domain == "stft" and np.sum(modes.sureness >= SURE) != given:
        verdict = auditioned(modes, votes, observation)
    peaks = improved(surest(verdict.peaks if verdict else modes, votes, given, rng), observation, rng)
    count = len(peaks.sureness)
    if given is None:
        tally = verdict.tally(count) if verdict else Tally.exactly(count)
        return MixingEstimate(peaks.directions, tally.doubts(), peaks)
    # A source that is merely faint is no reason to doubt the user.
    doubtful = min(peaks.doubtful, given - (verdict.plausible if verdict else 0))
    return MixingEstimate(peaks.directions, overcount_doubts("direction", doubtful, given), peaks)


def voted_modes(observation: Observation, rng: np.random.Generator) -> tuple[Votes, Peaks]:
    """The votes, from TF points or from samples if those are clearer, and all their modes."""
    quota = VOTES_IN_ALL // block_count(observation)
    spectral, sampled = [], []
    for number, block in enumerate(unit_blocks(observation)):
        with ThreadPoolExecutor(2) as threads:
            parts = list(
                threads.map(partial(_neighbourhood_votes, block, number, observation.sample_rate), WINDOWS_MS)
            )
        spectral.append(Votes.joined(parts).thinned(quota, rng))
        if observation.domain == "time":
            sampled.append(_sample_votes(block).thinned(min(quota, KEPT), rng))
    ballots = [Votes.joined(parts) for parts in (spectral, sampled) if parts]
    require_points(max(map(len, ballots)), 1)
    found = [(votes, ranked_modes(votes, rng)) for votes in ballots if len(votes)]

    def clarity(modes: Peaks) -> float:
        counted = modes.sureness[: observation.n_sources or max(np.sum(modes.sureness >= SURE), 1)]
        return float(np.log1p(counted.clip(0)).sum())

    return max(found, key=lambda pair: clarity(pair[1]))


def _neighbourhood_votes(block: Array, number: int, sample_rate: int, window_ms: float) -> Votes:
    stft, m = Stft.of(sample_rate, window_ms), len(block)
    plane = spectrum(block, stft)
    if plane.shape[2] < 3:
        plane = np.pad(plane, [(0, 0), (0, 0), (0, 1)])
    hertz = stft.frequencies(sample_rate)[1:-1:2]
    mean_power = 18 * m * sample_rate / PAPER_RATE  # of a neighbourhood, if the sound ends at 8 kHz
    floor = (QUIETEST * mean_power * (1 + (hertz / CODEC_HZ) ** 4)).astype(np.float32)
    power = _pooled(energy(plane))
    bins, frames = np.nonzero(power > floor[:, None])
    power, places = power[bins, frames], bins * power.shape[1] + frames
    rows, columns = np.triu_indices(m)
    pairs = zip(rows, columns, strict=True)
    shares = np.array([_pooled((plane[i] * plane[j].conj()).real).take(places) for i, j in pairs]) / power
    # The sum of squared eigenvalues is the squared Frobenius norm, so no decomposition is needed.
    impurity = np.maximum(1 - np.where(rows == columns, 1, 2).astype(np.float32) @ shares**2, 0) / 2
    loudness = power / floor[bins]
    impurity += 0.01 / loudness  # near the floor, purity may be an accident of rounding
    weights = (impurity < MAX_IMPURITY) * loudness**0.25 / (impurity + LEAST_IMPURITY) ** 0.75
    kept = largest(weights, KEPT)
    covariances = np.empty((m, m, len(kept)), np.float32)
    covariances[rows, columns] = covariances[columns, rows] = shares[:, kept]
    axes = covariances[:, covariances.diagonal().argmax(axis=1), np.arange(len(kept))]
    for _ in range(2):  # power iteration
        axes = np.einsum("ijn,jn->in", covariances, axes)
    patches = patches_of(number, 2 * frames[kept] * stft.hop / sample_rate, hertz[bins[kept]])
    return Votes(unit_columns(axes), np.sqrt(impurity[kept]) / 2, weights[kept], patches)


def _pooled(values: Array) -> Array:
    """Sums over 3 × 3 neighbourhoods at every other bin and frame."""
    values = values[:-2:2] + values[1:-1:2] + values[2::2]
    return values[:, :-2:2] + values[:, 1:-1:2] + values[:, 2::2]


def _sample_votes(block: Array) -> Votes:
    """For sources that are sparse in time: each loud sample votes for its own direction."""
    power = energy(block)
    kept = np.flatnonzero(power > 0.1 * len(block))
    return Votes(unit_columns(block[:, kept]), np.zeros(len(kept)), power[kept] ** 0.25, kept)

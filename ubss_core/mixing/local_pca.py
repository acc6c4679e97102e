"""The default estimator: pure neighbourhoods vote for their principal direction.

Where one source sounds alone, the real covariance of neighbouring TF points has rank one, and its
principal axis is that source's column. The remaining variance says how far off the axis may be. Unlike
the single-source test this needs no threshold, since an impure neighbourhood just casts a vaguer vote.
"""

import numpy as np

from ubss_core.directions import unit_columns
from ubss_core.kinds import Array
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.peaks import MAX_VOTES, Peaks, find_peaks
from ubss_core.mixing.points import (
    Votes,
    energy,
    loudest_of,
    patches_of,
    require_points,
    spectrum,
    unit_blocks,
)
from ubss_core.stft import Stft

WINDOWS_MS = (32, 128)  # the short one finds onsets and gaps, the long one partials
QUIETEST = 1e-4  # of the recording's mean power; rounding and codecs invent directions below it
MAX_SPREAD = 0.35  # radians
KEPT = 12_000  # neighbourhoods from each block and window
AMP, PUR, FLOOR, SCALE = 0.25, 0.75, 0.01, 0.7


def estimate(observation: Observation) -> MixingEstimate:
    """With `n_sources=None` it counts the sources. It chooses its own windows."""
    rng = np.random.default_rng(observation.seed)
    spectral, sampled = [], []
    for number, block in enumerate(unit_blocks(observation)):
        parts = [_neighbourhood_votes(block, number, observation.sample_rate, ms) for ms in WINDOWS_MS]
        spectral.append(Votes.joined(parts).thinned(MAX_VOTES, rng))
        if observation.domain == "time":
            sampled.append(_sample_votes(block).thinned(MAX_VOTES, rng))
    ballots = [Votes.joined(parts) for parts in (spectral, sampled) if parts]
    require_points(max(map(len, ballots)), 1)
    found = [find_peaks(votes, observation.n_sources, rng) for votes in ballots if len(votes)]
    peaks = max(found, key=lambda peaks: np.log1p(peaks.sureness).sum())
    return MixingEstimate(peaks.directions, _warnings(peaks), peaks)


def _neighbourhood_votes(block: Array, number: int, sample_rate: int, window_ms: float) -> Votes:
    stft = Stft.of(sample_rate, window_ms)
    coefficients = spectrum(block, stft)
    if coefficients.shape[2] < 3:
        coefficients = np.pad(coefficients, [(0, 0), (0, 0), (0, 1)])
    rows, columns = np.triu_indices(len(block))
    products = np.array([_pooled((coefficients[i] * coefficients[j].conj()).real) for i, j in zip(rows, columns, strict=True)])
    power = products[rows == columns].sum(axis=0)
    bins, frames = np.nonzero(power > QUIETEST * 18 * len(block))
    power = power[bins, frames]
    shares = products[:, bins, frames] / power
    # The sum of squared eigenvalues is the squared Frobenius norm, so no decomposition is needed.
    impurity = np.maximum(1 - np.where(rows == columns, 1, 2).astype(np.float32) @ shares**2, 0) / 2
    weights = (impurity < MAX_SPREAD**2) * power**AMP / (impurity + FLOOR**2) ** PUR
    kept = loudest_of(np.append(weights, 0), min(KEPT / (len(weights) + 1), 1))
    covariances = np.empty((len(block), len(block), len(kept)), np.float32)
    covariances[rows, columns] = covariances[columns, rows] = shares[:, kept]
    axes = covariances[:, covariances.diagonal().argmax(axis=1), np.arange(len(kept))]
    for _ in range(2):  # power iteration
        axes = np.einsum("ijn,jn->in", covariances, axes)
    patches = patches_of(number, 2 * frames[kept] * stft.hop / sample_rate, 2 * bins[kept] * sample_rate / stft.size)
    return Votes(unit_columns(axes), SCALE * np.sqrt(impurity[kept]), weights[kept], patches)


def _pooled(values: Array) -> Array:
    """Sums over 3 × 3 neighbourhoods at every other bin and frame."""
    values = values[:-2:2] + values[1:-1:2] + values[2::2]
    return values[:, :-2:2] + values[:, 1:-1:2] + values[:, 2::2]


def _sample_votes(block: Array) -> Votes:
    """For sources that are sparse in time: each loud sample votes for its own direction."""
    power = energy(block)
    kept = np.flatnonzero(power > 0.1 * len(block))
    return Votes(unit_columns(block[:, kept]), np.zeros(len(kept)), power[kept] ** 0.25, kept)


def _warnings(peaks: Peaks) -> tuple[str, ...]:
    if not peaks.doubtful:
        return ()
    return (
        f"No clear direction was found for {peaks.doubtful} of the {len(peaks.sureness)} sources, so the matrix "
        "may be wrong. There may be fewer sources, or some may never sound alone. Try a lower count or a "
        "longer excerpt.",
    )

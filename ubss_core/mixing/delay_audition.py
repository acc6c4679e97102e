"""A quick separation with every plausible delay, to see which of them behave like sources.

An echo's peak among the votes can be as tall as a quiet talker's. But a talker owns some moments outright,
while an echo takes a steady share and rises and falls with its source.
"""

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing.base import Observation
from ubss_core.mixing.delay_peaks import DelayPeaks
from ubss_core.separators.room.band import forward
from ubss_core.separators.room.clustering import clustered_images
from ubss_core.separators.room.room_filter import purity_weights
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.stage import QUIET
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import SineStft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.delayed import Delayed

PLAUSIBLE = -3.5  # the log odds from the votes alone that earn a peak its audition
SECONDS, PIECE_SECONDS = 20, 1  # a longer recording is sampled where each candidate's votes are
WINDOW_MS, TOP_HZ, ROUNDS = 64, 5000, 6  # rough and quick, and with frames short enough for one syllable
TREBLE_HZ = 1500  # above this, a room's echoes differ between any two microphones
BEST_SHARE = 0.025  # of the frames: a few syllables
# The log odds that a candidate is a source: a weight for each of `evidence`'s columns, then a constant. They
# are a logistic regression on simulated rooms: python -m tools.training.count_delays
ODDS = np.array([0.74, 6.17, 0.96, -2.36, 5.39, 1.05, -5.24])


def contenders(peaks: DelayPeaks) -> int:
    """How many of the likeliest peaks are tried."""
    return min(max(int(np.sum(peaks.log_odds > PLAUSIBLE)), 2), len(peaks.log_odds), limits.MAX_SOURCES)


def log_odds(observation: Observation, channels: list[int], peaks: DelayPeaks) -> Array:
    """For each peak, (K,). Those that aren't tried keep the odds of their votes."""
    odds = peaks.log_odds
    if contenders(peaks) > 1:
        odds[: contenders(peaks)] = evidence(observation, channels, peaks) @ ODDS[:-1] + ODDS[-1]
    return odds


def evidence(observation: Observation, channels: list[int], peaks: DelayPeaks) -> Array:
    """Six measures of each contender, (contenders, 6)."""
    count, m, rate = contenders(peaks), len(channels), observation.sample_rate
    excerpt = _excerpt(observation, peaks, count)[channels] / np.float64(observation.level)
    stft = SineStft.of(rate, WINDOW_MS)
    hertz = stft.frequencies(rate)
    hertz = hertz[hertz < TOP_HZ]
    heard = forward(stft, (excerpt - excerpt.mean(axis=1, keepdims=True)).astype(np.float32))[: len(hertz)]
    images = clustered_images(heard, Delayed(peaks.gains[:, :count], peaks.delays[:, :count]), hertz, ROUNDS)

    powers = power(images).sum(axis=2)
    total = powers.sum(axis=1, keepdims=True) + QUIET
    shares, weights = purity_weights(powers, total)
    loudness = total**0.25
    by_frame = np.sum(shares * loudness, axis=0) / loudness.sum(axis=0)  # (contenders, frames)
    sounding = (
        loudness.sum(axis=(0, 1)) >= 0.1 * loudness.sum(axis=(0, 1)).mean()
    )  # silence belongs to nobody
    by_frame, envelopes = by_frame[:, sounding], np.sum(powers**0.25, axis=0)[:, sounding]
    owned = np.quantile(by_frame, 1 - BEST_SHARE / 2, axis=1)
    envelopes = unit_columns((envelopes - envelopes.mean(axis=1, keepdims=True)).T)
    likeness = envelopes.T @ envelopes
    following = [likeness[0, 1:].max(), *(likeness[index, :index].max() for index in range(1, count))]
    covariances = hermitian.normalised(hermitian.weighted_covariance(images, weights), 0)
    purity = power(covariances[hertz > TREBLE_HZ]).sum(axis=(2, 3)).mean(axis=0)  # 1/m to 1
    columns = [peaks.log_odds[:count], owned, np.log(by_frame.std(axis=1) + 1e-6), following]
    return np.transpose([*columns, (purity - 1 / m) / (1 - 1 / m), np.full(count, np.log(count))])


def _excerpt(observation: Observation, peaks: DelayPeaks, count: int) -> Array:
    mixtures, piece = observation.mixtures, PIECE_SECONDS * observation.sample_rate
    if mixtures.shape[1] <= SECONDS * observation.sample_rate:
        return mixtures
    pieces = (peaks.onsets.seconds.clip(0) / PIECE_SECONDS).astype(int)
    best = [
        np.argsort(-np.bincount(pieces, votes))[: SECONDS // PIECE_SECONDS // count]
        for votes in peaks.support[:count]
    ]
    return np.hstack([mixtures[:, index * piece : (index + 1) * piece] for index in np.unique(best)])

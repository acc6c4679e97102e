"""A quick separation with every plausible delay, to see which of them behave like sources.

An echo's peak among the votes can be as tall as a quiet talker's. But a talker owns some moments outright,
while an echo takes a steady share and rises and falls with its source.
"""

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression
from ubss_core.mixing.base import Observation
from ubss_core.mixing.counting import pooled
from ubss_core.mixing.delay_peaks import DelayPeaks
from ubss_core.separators.room.band import forward
from ubss_core.separators.room.clustering import clustered_images
from ubss_core.separators.room.room_filter import purity_weights
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.stage import QUIET
from ubss_core.signals.statistics import pearson, predictability
from ubss_core.signals.stft import SineStft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.delayed import Delayed

PLAUSIBLE = -3.5  # the log odds from the votes alone that earn a peak its audition
SECONDS, PIECE_SECONDS = 20, 1  # a longer recording is sampled where each candidate's votes are
WINDOW_MS, TOP_HZ, ROUNDS = 64, 5000, 6  # rough and quick, and with frames short enough for one syllable
TREBLE_HZ = 1500  # above this, a room's echoes differ between any two microphones
BEST_SHARE = 0.025  # of the frames: a few syllables
OWNED = 0.9  # of a point's power
TINY = 1e-6  # a share that is as good as none
BENEFIT_OF_DOUBT = 0.3  # log odds. Some sources make no peak at all, so even odds count too few.
MAYBE_MISSING = -1.5  # log odds above which one more source is named: about one chance in five
NO_RUNNER_UP = -8.0  # the log odds that stand in for one
ODDS, MISSING_ODDS = "delay-odds", "missing-delay-odds"  # fitted by python -m tools.training.count_delays


def contenders(peaks: DelayPeaks) -> int:
    """How many of the likeliest peaks are tried."""
    return min(max(int(np.sum(peaks.log_odds > PLAUSIBLE)), 2), len(peaks.log_odds), limits.MAX_SOURCES)


def auditioned(observation: Observation, channels: list[int], peaks: DelayPeaks) -> tuple[Array, bool]:
    """Each peak's log odds (K,), and whether the likely ones may leave a source out.

    Those that aren't tried keep the odds of their votes.
    """
    odds = peaks.log_odds + BENEFIT_OF_DOUBT
    if contenders(peaks) == 1:
        return odds, False
    measures = evidence(observation, channels, peaks)
    odds[: len(measures)] = contenders_odds(measures)
    return odds, bool(load_regression(MISSING_ODDS).predict(count_evidence(measures)) > MAYBE_MISSING)


def contenders_odds(measures: Array) -> Array:
    return load_regression(ODDS).predict(measures) + BENEFIT_OF_DOUBT


def count_evidence(measures: Array) -> Array:
    """From the contenders' measures, those of the likely ones as a set."""
    odds = contenders_odds(measures)
    likely = (odds > 0) | (odds == odds.max())
    return np.append(pooled(measures[likely]), [likely.sum(), odds[~likely].max(initial=NO_RUNNER_UP)])


def evidence(observation: Observation, channels: list[int], peaks: DelayPeaks) -> Array:
    """(contenders, measures)."""
    count, m, rate = contenders(peaks), len(channels), observation.sample_rate
    excerpt = _excerpt(observation, peaks, count)[channels] / np.float64(observation.level)
    stft = SineStft.of(rate, WINDOW_MS)
    hertz = stft.frequencies(rate)
    hertz = hertz[hertz < TOP_HZ]
    heard = forward(stft, (excerpt - excerpt.mean(axis=1, keepdims=True)).astype(np.float32))[: len(hertz)]
    direct = Delayed(peaks.gains[:, :count], peaks.delays[:, :count])
    images = clustered_images(heard, direct, hertz, ROUNDS)

    powers = power(images).sum(axis=2)
    total = powers.sum(axis=1, keepdims=True) + QUIET
    shares, weights = purity_weights(powers, total)
    loudness = total**0.25
    by_frame = np.sum(shares * loudness, axis=0) / loudness.sum(axis=0)  # (contenders, frames)
    frame_loudness = loudness.sum(axis=(0, 1))
    sounding = frame_loudness >= 0.1 * frame_loudness.mean()  # silence belongs to nobody
    by_frame, envelopes = by_frame[:, sounding], np.sum(powers**0.25, axis=0)[:, sounding]
    owned = np.quantile(by_frame, 1 - BEST_SHARE / 2, axis=1)
    covariances = hermitian.normalised(hermitian.weighted_covariance(images, weights), 0)
    treble = hertz > TREBLE_HZ
    shapes = hermitian.packed(covariances[treble])  # (bins, contenders, m²)
    purity = (np.sum(shapes**2, axis=2).mean(axis=0) - 1 / m) / (1 - 1 / m)  # 1 for a single direction
    beams = direct.matrices(hertz[treble]).mT[..., None]
    beams = hermitian.packed(hermitian.normalised(beams @ hermitian.adjoint(beams), 0))
    alone = (shares > OWNED) * np.sqrt(total)

    def closest(likeness: Array) -> list[Array]:
        """From (contenders, contenders): each one's greatest with any other, and with any likelier one."""
        others = np.where(np.eye(count, dtype=bool), -np.inf, likeness)
        likelier = np.where(np.tri(count, k=-1, dtype=bool), likeness, likeness.min())
        return [others.max(axis=1), likelier.max(axis=1)]

    def share_of(values: Array) -> Array:
        return np.log(values.sum(axis=(0, 2)) / (values.sum() + QUIET) + TINY)

    gaps = np.abs(direct.delays[:, :, None] - direct.delays[:, None]).max(axis=0) + 1e-6  # seconds
    reach = np.abs(direct.delays).max(axis=0)
    measures = [
        *peaks.evidence[:count].T,
        owned,
        np.log(by_frame.std(axis=1) + TINY),
        share_of(powers),
        share_of(alone),
        share_of(alone[treble]),
        purity,
        purity - purity.max(),
        np.sum(shapes * beams, axis=2).mean(axis=0),  # an echo's covariance wanders away from its delay
        *closest(np.mean(shapes @ shapes.mT, axis=0)),
        *closest(pearson(envelopes)),
        *closest(pearson(by_frame)),
        *closest(pearson(np.sqrt(alone.sum(axis=2)).T)),  # two halves of one talker have one voice
        *closest(-np.log(gaps)),
        predictability(envelopes),
        reach / (reach.max() + 1e-6),
        np.log1p(np.arange(count)),
        *np.log([[count], [m], [by_frame.shape[1]], [gaps.max()]]).repeat(count, axis=1),
    ]
    return np.transpose(measures)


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

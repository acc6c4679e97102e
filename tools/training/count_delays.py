"""Fit the odds with which `onset-delays` counts sources: python -m tools.training.count_delays FOLDER"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression

from tools.training import corpus, regression
from tools.training.examples import Corpus, pick
from tools.training.rooms import in_random_room
from ubss_core.base.arrays import Array
from ubss_core.mixing import delay_audition
from ubss_core.mixing.base import Observation
from ubss_core.mixing.delay_peaks import DelayPeaks, find_peaks
from ubss_core.mixing.onsets import find_onsets
from ubss_core.signals.stft import Stft

RATE = 16_000
QUIET_ROOMS, NOISY_ROOMS = 1500, 400
QUIET_SNR_DB, NOISY_SNR_DB = (30, 60), (5, 25)
PENALTY = 10.0
MISSING_PENALTY, MISSING_UNITS = 15.0, 5  # it has only one example a room
CHANNELS = {2: 0.85, 3: 0.08, 4: 0.07}
SOURCES = {1: 0.05, 2: 0.3, 3: 0.35, 4: 0.25, 5: 0.05}
SECONDS = {5: 0.15, 10: 0.75, 20: 0.1}


def labelled_peaks(sounds: Corpus, number: int) -> tuple[Observation, DelayPeaks, Array, int]:
    """One random room, the peaks of its votes, which of them are sources, and how many sources it has."""
    rng = np.random.default_rng([2, number])
    n_channels, n_sources, seconds = pick(rng, CHANNELS), pick(rng, SOURCES), pick(rng, SECONDS)
    images, direct = in_random_room(rng, sounds, n_channels, n_sources, seconds, plain=number % 4 > 0)
    mixtures = images.sum(axis=0)
    snr_db = rng.uniform(*(QUIET_SNR_DB if number < QUIET_ROOMS else NOISY_SNR_DB))
    mixtures += rng.normal(0, mixtures.std() * 10 ** (-snr_db / 20), mixtures.shape)
    observation = Observation(mixtures.astype(np.float32), mixtures.std(), RATE, Stft(), None)
    peaks = find_peaks(find_onsets(observation, list(range(n_channels))), rng)

    truth = (direct.delays - direct.delays[0]) * RATE
    misses = np.abs(truth[:, :, None] - RATE * peaks.delays[:, None]).max(axis=0)
    near = misses < np.minimum(0.3 + 0.1 * np.abs(truth).max(axis=0), 2.5)[:, None]  # samples
    # Of several peaks near one source, the most prominent stands for it.
    sources, partners = linear_sum_assignment(near * (20 + peaks.evidence[:, 0]), maximize=True)
    is_source = np.zeros(len(peaks.evidence), bool)
    is_source[partners] = near[sources, partners]
    return observation, peaks, is_source, n_sources


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.count_delays", description=__doc__)
    parser.add_argument("folder", type=Path, help="where python -m tools.training built the corpus")
    sounds = corpus.load(parser.parse_args().folder, "train")
    by_votes, by_audition, counts = [], [], []
    for number in range(QUIET_ROOMS + NOISY_ROOMS):
        observation, peaks, is_source, n_sources = labelled_peaks(sounds, number)
        by_votes.append((peaks.evidence, is_source))
        if (count := delay_audition.contenders(peaks)) > 1:
            channels = list(range(len(peaks.delays)))
            by_audition.append((delay_audition.evidence(observation, channels, peaks), is_source[:count]))
            counts.append(n_sources)

    # The votes' odds choose who is auditioned, so run this again after changing them.
    votes = LogisticRegression(C=10, max_iter=1000).fit(*regression.joined(by_votes[:QUIET_ROOMS]))
    print("delay_peaks.ODDS =", np.append(votes.coef_, votes.intercept_).round(2).tolist())
    regression.fit(delay_audition.ODDS, *regression.joined(by_audition), PENALTY)
    fit_missing([evidence for evidence, _ in by_audition], counts)


def fit_missing(auditions: list[Array], counts: list[int]) -> None:
    """From each room's evidence on its contenders, and its true number of sources."""
    counted = np.array([max(np.sum(delay_audition.contenders_odds(each) > 0), 1) for each in auditions])
    measures = np.array([delay_audition.count_evidence(each) for each in auditions])
    regression.fit(delay_audition.MISSING_ODDS, measures, counted < counts, MISSING_PENALTY, MISSING_UNITS)


if __name__ == "__main__":
    main()

"""Fit the odds with which `local-pca` counts sources: python -m tools.training.count_columns FOLDER"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from tools.training import corpus, hard_mixes, regression
from tools.training.examples import Corpus
from ubss_core.base.arrays import Array
from ubss_core.base.threads import one_blas_thread
from ubss_core.mixing import column_audition, local_pca
from ubss_core.mixing.base import Observation
from ubss_core.signals.directions import angles
from ubss_core.signals.stft import Stft

MIXES = 3000
PENALTY = 10.0
NEAR_DEGREES = {"drift": 6.5, "square": 12}  # within which a peak stands for a source
USUAL_DEGREES = 4.5


def labelled(sounds: Corpus, number: int) -> list[tuple[Array, Array]]:
    """The evidence on one mix's contenders and which are sources: for all, then with some ghosts gone."""
    rng = np.random.default_rng([3, number])
    mix = hard_mixes.draw(rng, sounds)
    observation = Observation(mix.mixtures, mix.mixtures.std(), hard_mixes.RATE, Stft(), None)
    peaks = column_audition.contenders(local_pca.voted_modes(observation, rng)[1])
    misses = angles(mix.matrix, peaks.directions)
    near = misses < NEAR_DEGREES.get(mix.trouble, USUAL_DEGREES)
    # Of several peaks near one source, the surest stands for it, unless it is far less accurate.
    merit = 20 + 2 * np.log1p(peaks.sureness.clip(0)) - (0 if mix.trouble == "drift" else misses / 2)
    sources, partners = linear_sum_assignment(near * merit, maximize=True)
    is_source = np.zeros(len(peaks.sureness), bool)
    is_source[partners] = near[sources, partners]

    hearing = column_audition.Hearing.of(observation)
    thinned = is_source | (rng.random(len(is_source)) < peaks.sureness.clip(0, 3) / 4)
    groups = [np.arange(len(is_source))] + ([] if thinned.all() else [np.flatnonzero(thinned)])
    return [
        (column_audition.evidence(hearing, peaks[group]), is_source[group])
        for group in groups
        if len(group) > 1
    ]


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.count_columns", description=__doc__)
    parser.add_argument("folder", type=Path, help="where python -m tools.training built the corpus")
    sounds = corpus.load(parser.parse_args().folder, "train")
    evidence, labels = zip(
        *(part for number in range(MIXES) for part in labelled(sounds, number)), strict=True
    )
    regression.fit(column_audition.ODDS, np.vstack(evidence), np.concatenate(labels), PENALTY)


if __name__ == "__main__":
    main()

"""Fit the odds with which `local-pca` counts sources: python -m tools.training.count_columns FOLDER"""

import argparse
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from tools.training import corpus, hard_mixes, regression
from tools.training.examples import Corpus
from ubss_core.base.arrays import Array
from ubss_core.base.threads import one_blas_thread
from ubss_core.mixing import column_audition, local_pca
from ubss_core.mixing.base import Observation
from ubss_core.mixing.column_evidence import Hearing, evidence
from ubss_core.mixing.counting import pooled
from ubss_core.signals.directions import angles
from ubss_core.signals.stft import Stft

MIXES = 2500
PENALTY, UNITS, MISSING_PENALTY = 8.0, 20, 10.0
NEAR_DEGREES = {"drift": 6.5, "square": 12}  # within which a peak stands for a source
USUAL_DEGREES = 4.5

Examples = list[tuple[Array, Array]]  # measures (N, k) and their answers (N,)


def labelled(sounds: Corpus, number: int) -> tuple[Examples, Examples]:
    """From one mix: which of its contenders are sources, and whether a set of them leaves a source out."""
    rng = np.random.default_rng([3, number])
    mix = hard_mixes.draw(rng, sounds)
    observation = Observation(mix.mixtures, mix.mixtures.std(), hard_mixes.RATE, Stft(), None)
    votes, modes = local_pca.voted_modes(observation, rng)
    peaks = column_audition.contenders(modes)
    misses = angles(mix.matrix, peaks.directions)
    near = misses < NEAR_DEGREES.get(mix.trouble, USUAL_DEGREES)
    # Of several peaks near one source, the surest stands for it, unless it is far less accurate.
    merit = 20 + 2 * np.log1p(peaks.sureness.clip(0)) - (0 if mix.trouble == "drift" else misses / 2)
    sources, partners = linear_sum_assignment(near * merit, maximize=True)
    is_source = np.zeros(len(peaks.sureness), bool)
    is_source[partners] = near[sources, partners]

    hearing, real = Hearing.of(observation, peaks, votes), np.flatnonzero(is_source)
    # The contenders are heard all together, and with some ghosts gone.
    thinned = is_source | (rng.random(len(is_source)) < peaks.sureness.clip(0, 3) / 4)
    groups = [np.arange(len(is_source))] + ([] if thinned.all() else [np.flatnonzero(thinned)])
    by_peak = [(evidence(hearing, group), is_source[group]) for group in groups if len(group) > 1]
    # The real ones are heard alone, and without the least sure.
    by_set = [
        (pooled(evidence(hearing, group))[None], np.array([len(group) < len(mix.images)]))
        for group in (real, real[:-1])
        if len(group) > 1
    ]
    return by_peak, by_set


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.count_columns", description=__doc__)
    parser.add_argument("folder", type=Path, help="where python -m tools.training built the corpus")
    sounds = corpus.load(parser.parse_args().folder, "train")
    by_peak, by_set = zip(*(labelled(sounds, number) for number in range(MIXES)), strict=True)
    regression.fit(column_audition.ODDS, *regression.joined(chain(*by_peak)), PENALTY, UNITS)
    regression.fit(column_audition.MISSING_ODDS, *regression.joined(chain(*by_set)), MISSING_PENALTY)


if __name__ == "__main__":
    main()

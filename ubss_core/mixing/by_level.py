"""Sources that share one delay and differ in level: those of a wide mix, or of crossed microphones."""

from dataclasses import replace

import numpy as np

from ubss_core.mixing import local_pca
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.counting import Tally
from ubss_core.signals.directions import angles, in_standard_form
from ubss_core.spatial.delayed import Delayed

WIDTH_DEGREES = 8  # nearer peaks are parts of one wide source


def estimate(observation: Observation) -> MixingEstimate:
    """The direct sound from which a full-rank model starts."""
    found = local_pca.estimate(observation)
    repeats = np.tril(angles(found.mixing, found.mixing) < WIDTH_DEGREES, -1).any(axis=1)  # of surer peaks
    if observation.n_sources is None and repeats.any():
        doubts = Tally.exactly(int(np.sum(~repeats))).doubts()
        found = replace(found, mixing=found.mixing[:, ~repeats], warnings=doubts)
    return replace(found, mixing=Delayed.of_levels(in_standard_form(found.mixing)))

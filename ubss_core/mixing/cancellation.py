"""Would a matrix make outputs that cancel each other?

Independent sources' energies add up to the mixture's. To explain sound that lies outside its columns, such as
reverberation, a matrix needs outputs that are louder than that, and opposed.
"""

from functools import partial

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import no_progress
from ubss_core.separators.running import Task, run_panned
from ubss_core.separators.wiener.local import local_sources, stretch_separator
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.recording import Recording
from ubss_core.signals.stft import Stft

TOO_MUCH = 1.15  # times the mixture's energy; chance correlation between sources stays below it


def cancels(mixtures: Array, sample_rate: int, matrix: Array) -> bool:
    """By a quick separation of mixtures (m, n) with the matrix (m, M)."""
    recording = Recording.of(fitting_excerpt(mixtures), sample_rate)
    prepare = partial(stretch_separator, estimate=lambda stretch, _: local_sources(stretch))
    found = run_panned(Task(prepare, Stft(), True, 0, None), recording, matrix, no_progress)[0]
    level = np.float64(recording.channels.level)
    outputs = np.sum(matrix**2, axis=0) @ np.var(found.sources / level, axis=1)
    return bool(outputs > TOO_MUCH * np.var(recording.mixtures / level, axis=1).sum())

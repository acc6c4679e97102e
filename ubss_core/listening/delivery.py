"""A trial's audio for the browser: one lossless file that says nothing about which sound is which."""

from io import BytesIO
from math import ceil
from uuid import UUID

import numpy as np
import soundfile

from ubss_core.listening.protocol import Excerpt
from ubss_core.listening.store import Listener, Store, StoredTest

GAP_SECONDS = 0.05  # keeps a browser's resampler from smearing one sound into the next


def stride_seconds(excerpt: Excerpt) -> int:
    """From one sound's start to the next. Whole seconds are whole samples at any playback rate."""
    return ceil(excerpt.n_samples / excerpt.sample_rate + GAP_SECONDS)


def trial_audio(store: Store, test: StoredTest, listener: Listener, position: int) -> bytes:
    """The trial's sounds end to end, as 16-bit FLAC.

    Each gets its own dither, so the hidden reference and X share no bytes or samples with their twins.
    """
    trial = listener.trials[position]
    names = list(trial.sounds)
    if test.design.kind == "abx":  # the one that X is not follows unheard, or the size would tell
        names.append(names[names[0] == names[2]])
    excerpt = test.design.excerpts[trial.excerpt]
    gap = stride_seconds(excerpt) * excerpt.sample_rate - excerpt.n_samples
    rng = np.random.default_rng([UUID(listener.uuid).int, position])
    sounds = []
    for name in names:
        stored = BytesIO(store.stimulus(test.code, trial.excerpt, name))
        steps = soundfile.read(stored, dtype="float32", always_2d=True)[0] * 2**15
        steps += rng.random(steps.shape, np.float32) - rng.random(steps.shape, np.float32)
        sounds.append(np.pad(np.rint(steps).astype(np.int16), [(0, gap), (0, 0)]))
    file = BytesIO()
    soundfile.write(file, np.concatenate(sounds), excerpt.sample_rate, format="FLAC", subtype="PCM_16")
    return file.getvalue()

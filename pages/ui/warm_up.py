"""While the first visitor reads the first screen, compute what the other pages open on."""

import time
from functools import cache
from importlib import import_module
from threading import Thread

from ubss_core.methods import SEPARATORS
from ubss_core.plots import spectrogram
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.suiting import compared_runs
from ubss_core.scenes.uploads import NO_UPLOADS
from ubss_core.studio import detection, editing, learning, queues, stages
from ubss_core.studio.lessons import LESSONS

HEAD_START_SECONDS = 1  # the browser is still fetching the first screen's scripts


@cache
def start() -> None:
    """Once for each server."""
    Thread(target=_work, daemon=True).start()


def _work() -> None:
    queues.skip_the_queues()  # so that no visitor waits behind it
    time.sleep(HEAD_START_SECONDS)
    settings = Settings()
    spectrogram.mel_bands(stages.build_scene(settings).sample_rate)
    detection.error_curve(settings, NO_UPLOADS)
    stages.run(learning.from_far(settings, NO_UPLOADS))
    import_module("scipy.stats")
    import_module("ubss_core.studio.papers")
    import_module("pyarrow").table(import_module("pandas").DataFrame({"": ["the first table is slow"]}))
    for run in (settings, *compared_runs(settings).values()):
        if not SEPARATORS[run.method].function:  # a user's own code runs only when it is asked for
            stages.bss_scores(run, stages.run(run))
    for scene in next(iter(LESSONS.values())).scenes.values():
        stages.run(scene)
    stages.run(editing.FIRST_ROOM)  # its comparisons too would push the first pages out of the cache
    stages.diagnose(settings)

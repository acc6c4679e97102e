"""`sweep`, as the library offers it: with a user's own sources, separators and estimators."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_sample_rate, as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.experiments.sweeps import Sweep, with_a_room_for
from ubss_core.files.audio import channel_counts
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.plugins.carrying import can_travel, in_the_tables, pack
from ubss_core.plugins.naming import Choice
from ubss_core.scenes.axes import ESTIMATOR, Value
from ubss_core.scenes.resizing import with_sources
from ubss_core.scenes.settings import COMPARED, Settings
from ubss_core.scenes.sources import BUILT_IN
from ubss_core.scenes.uploads import NO_UPLOADS, Upload, Uploads

Sources = Sequence[str | Path | Array] | Array


def sweep(
    vary: Mapping[str, Iterable[Value]],
    settings: Settings | None = None,
    *,
    methods: Choice | Sequence[Choice] | None = None,
    mixing_method: Choice | None = None,
    sources: Sources | None = None,
    sample_rate: int | None = None,
    seeds: int = 3,
    shuffle: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Score every combination of values, such as `{"snr_db": [10, 20]}`: a table with one row a run.

    settings: the scene and everything that stays fixed. By default it is the app's opening scene, in a room
        if a room's setting is varied.
    methods, mixing_method: names or functions. `{"mixing_method": [...]}` varies the estimator.
    sources: in place of the scene's: audio files, demo clips, or signals (n,) at `sample_rate`.
    seeds: how many. A seed redraws the noise, synthetic sources and random starts.
    shuffle: seeds after the first also deal the columns or places to the sources, each in another order.

    A run that fails has its message under `error`, and no scores.
    """
    settings = (settings or with_a_room_for(vary, Settings())).changed(compared=COMPARED)
    uploads = NO_UPLOADS
    if sources is not None:
        settings, uploads = _with_own_sources(settings, sources, sample_rate)
    if mixing_method and ESTIMATOR in vary:
        raise InputError("The estimator is both fixed and varied. Leave one out.", ESTIMATOR)
    separators = pack(SEPARATORS, methods or settings.method)
    estimators = pack(MIXING_METHODS, vary.get(ESTIMATOR, mixing_method or settings.mixing_method))
    names, estimator_names = ([packed.row.name for packed in own] for own in (separators, estimators))
    if ESTIMATOR in vary:
        vary = {**vary, ESTIMATOR: estimator_names}

    own = (*separators, *estimators)
    with in_the_tables(own):
        # The settings go to other processes too, so they must name no method but those that are handed over.
        changes: dict[str, Any] = {"true_matrix": False} if mixing_method else {}
        if estimator_names:
            changes["mixing_method"] = estimator_names[0]
        if SEPARATORS[settings.method].function or changes.get("mixing_method") != settings.mixing_method:
            changes["method"] = "pinv"  # it takes any estimator, and each run replaces it
        plan = replace(Sweep.plan(vary, settings.changed(**changes), names, seeds, shuffle), own=own)
        return plan.table(
            plan.run(plan.points, uploads, jobs=jobs if can_travel(own) else 1, progress=progress)
        )


def _with_own_sources(settings: Settings, sources: Sources, rate: int | None) -> tuple[Settings, Uploads]:
    if isinstance(sources, str | Path) or not 2 <= len(sources) <= limits.MAX_SOURCES:
        raise InputError(f"Give 2 to {limits.MAX_SOURCES} sources, one file or signal each.", "sources")
    keys, uploads = [], {}
    for number, source in enumerate(sources, 1):
        if isinstance(source, str) and source in BUILT_IN and not Path(source).is_file():
            keys.append(source)
            continue
        if isinstance(source, str | Path):
            channel_counts([source])  # says what is wrong with a missing or empty file
            with Path(source).open("rb") as file:
                whole = Upload.of_source(file)
        elif rate is None:
            raise InputError("Signals need their sample_rate.", "sample_rate")
        else:
            mono = as_signals(source, "sources", "channels").mean(axis=0, keepdims=True)
            whole = Upload(f"Source {number}", mono, as_sample_rate(rate))
        heard = whole.excerpt(settings.start, settings.seconds)  # the rest needn't go to every process
        if not np.any(heard):
            raise InputError(
                f"{whole.name} is silent for the {settings.seconds:g} s from {settings.start:g} s on. Choose "
                "another start.",
                "sources",
            )
        upload = replace(whole, samples=heard)
        keys.append(upload.key)
        uploads[upload.key] = upload
    return settings.changed(**with_sources(settings, tuple(keys)), start=0), uploads

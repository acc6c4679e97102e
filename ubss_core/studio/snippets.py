"""The few lines of the library that reproduce each stage of a run."""

import textwrap
from inspect import Parameter, signature
from typing import Any

import numpy as np

from ubss_core import pipeline
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.scenes.arguments import (
    estimator_arguments,
    needs_estimate,
    separator_arguments,
    uses_true_matrix,
)
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.sources import CLIP_RATE
from ubss_core.spatial.delayed import Delayed

ENDINGS = {
    "matrix": "ubss.score(sources, result.sources).sir",
    "room": "ubss.sdr_of_images(images, result.images).mean()",
    "recording": "result.sources.shape",
}
READ_SOURCES = 'sources, rate = ubss.read_audio("sources.wav")  # download it on the Mix page'


def mix(settings: Settings, *others: Settings) -> str:
    """It loads the plug-ins that any of these runs uses."""
    methods = [
        m for run in (settings, *others) for m in (SEPARATORS[run.method], MIXING_METHODS[run.mixing_method])
    ]
    plugins = dict.fromkeys(f"ubss.load_plugin({m.file.name!r})" for m in methods if m.file)
    lines = ["import ubss_core as ubss", "", *plugins]
    if settings.recording:
        return "\n".join(
            [*lines, 'mixtures, rate = ubss.read_audio("mixture.wav")  # download it on the Mix page']
        )
    if any(key.startswith(UPLOAD) for key in settings.sources):
        lines += [READ_SOURCES]
    else:
        lines += [f"names = {list(settings.sources)}"]
        lines += [
            f"sources, rate = ubss.load_sources(names, {settings.seconds}, seed={settings.seed}), {CLIP_RATE}"
        ]
    noise = "" if settings.snr_db is None else f", snr_db={settings.snr_db}, seed={settings.seed}"
    if settings.room:
        lines += ["room = ubss.Room.of(", *(f"    {name}={value}," for name, value in settings.room), ")"]
        lines += ["images = ubss.simulate(sources, rate, room)", "mixtures = images.sum(axis=0)"]
        if noise:
            unchanged = np.eye(len(settings.room.microphones), dtype=int).tolist()
            lines += [f"mixtures = ubss.mix(mixtures, {unchanged}{noise})  # only adds the noise"]
        return "\n".join(lines)
    rows = [f"    {list(row)}," for row in settings.matrix]
    return "\n".join([*lines, "matrix = [", *rows, "]", f"mixtures = ubss.mix(sources, matrix{noise})"])


def detect(settings: Settings) -> str:
    shown = "estimate.mixing"
    if settings.kind == "matrix":
        shown += ", ubss.mixing_error(matrix, estimate.mixing)"
    return f"{mix(settings)}\n{_estimate(settings)}\nprint({shown})"


def learn(settings: Settings) -> str:
    ending = "print(result.model.beta, result.model.variance)  # one row an iteration"
    return f"{mix(settings)}\n{_separation(settings)}\n{ending}"


def separate(*runs: Settings) -> str:
    """One or more runs on one scene."""
    ending = ENDINGS[runs[0].kind]
    return "\n\n".join([mix(*runs), *(f"{_separation(run)}\nprint({ending})" for run in runs)])


def _estimate(settings: Settings) -> str:
    functions = pipeline.estimate_mixing, MIXING_METHODS[settings.mixing_method].load()
    return _call(
        "estimate = ubss.estimate_mixing",
        [],
        _uninspected(settings) | estimator_arguments(settings),
        *functions,
    )


def _separation(settings: Settings) -> str:
    lines, given = [], []
    if uses_true_matrix(settings):
        given = ["mixing=room.direct_sound()" if settings.room else "mixing=matrix"]
    elif needs_estimate(settings):
        lines, given = [_estimate(settings)], ["mixing=estimate.mixing"]
        if settings.kind == "matrix":
            lines += ["ordered = ubss.align_mixing(matrix, estimate.mixing)  # only relabels the columns"]
            given = ["mixing=ordered"]
        elif settings.kind == "room" and settings.model == Delayed.kind:
            given = ["mixing=room.in_order(estimate.mixing)"]
    method = SEPARATORS[settings.method]
    if method.oracle:
        given += ["references=images" if settings.room else "references=sources"]
    arguments = _uninspected(settings) | separator_arguments(settings)
    return "\n".join(
        [*lines, _call("result = ubss.separate", given, arguments, pipeline.separate, method.load())]
    )


def _uninspected(settings: Settings) -> dict[str, Any]:
    """A room's channels are taken as they are, even by a method that would first try to align them."""
    return {"inspect": False} if settings.kind == "room" and settings.model != Delayed.kind else {}


def _call(start: str, given: list[str], arguments: dict[str, Any], *functions: Any) -> str:
    """A call that leaves out what the functions do by default, but always names the method."""
    defaults = {name: p.default for f in functions for name, p in signature(f).parameters.items()}
    defaults["method"] = Parameter.empty
    named = [f"{name}={value!r}" for name, value in arguments.items() if value != defaults[name]]
    call = f"{start}({', '.join(['mixtures', 'rate', *given, *named])})"
    return textwrap.fill(call, 100, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False)

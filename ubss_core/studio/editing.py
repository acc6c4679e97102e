"""Edits to a scene that touch several settings at once. Each returns the changes for `Settings.changed`."""

import math
from collections.abc import Collection

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.limits import MAX_SOURCES
from ubss_core.methods import BEST_SEPARATOR
from ubss_core.scenes.arguments import estimate_key, fields
from ubss_core.scenes.layouts import LAYOUTS, with_place_count
from ubss_core.scenes.matrices import EQ_29, TABLE_1_DEGREES, table_1
from ubss_core.scenes.resizing import Changes, with_source_count, with_sources, without_room
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.scenes.suiting import model_of, with_model
from ubss_core.scenes.uploads import Upload, Uploads
from ubss_core.signals.directions import random_matrix

SYNTHETIC_SETS = {
    "sparse": ("synthetic/sparse",) * 4,
    "sub- and super-Gaussian": tuple(
        f"synthetic/{k}" for k in ("sub_gaussian", "sine", "super_gaussian", "sparse")
    ),
}
FIRST_LAYOUT = "spaced"
FIRST_ROOM = Settings().changed(sources=SETS["speech"][:3], room=LAYOUTS[FIRST_LAYOUT].room(3))
RANDOM_DEGREES = 10
FIRST_EXCERPT_SECONDS = 10
NO_START: Changes = {"beta_init": None, "variance_init": None}


def applied(settings: Settings, changes: Changes) -> Settings:
    """The settings after a visitor's edit."""
    new = settings.changed(**changes)
    # Initial values belong to their sources. Where those are counted, another estimate finds other sources.
    if new.recording and new.n_sources is None and estimate_key(new) != estimate_key(settings):
        return new.changed(**NO_START)
    return new


def with_kind(settings: Settings, kind: str, last: Settings | None) -> Changes:
    """Another kind of scene with the same sources. `last` is the latest of that kind, if any."""
    if last and last.recording:
        return fields(
            last, "recording", "n_sources", "start", "seconds", "mixing_method", "method", "compared"
        )
    changes: Changes = {"recording": None, "start": 0} if settings.recording else {}
    if kind == "matrix":
        return changes | without_room(settings)
    room = last.room if last and last.room else LAYOUTS[FIRST_LAYOUT].room(len(settings.sources))
    return changes | {"room": with_place_count(room, len(settings.sources)), "true_matrix": False}


def with_set(settings: Settings, name: str) -> Changes:
    """One of the papers' sets. Synthetic sources are separated as there: in time, with the true matrix."""
    synthetic = name in SYNTHETIC_SETS
    changes = with_sources(settings, SYNTHETIC_SETS[name] if synthetic else SETS[name][:4])
    changes |= {"domain": "time" if synthetic else "stft", "true_matrix": synthetic}
    return changes | ({"method": BEST_SEPARATOR["time"]} if synthetic else {})


def with_matrix(settings: Settings, matrix: Array) -> Changes:
    """This matrix, with as many sources as it has columns."""
    same = matrix.shape[1] == len(settings.sources)
    return ({} if same else with_source_count(settings, matrix.shape[1])) | {"matrix": matrix}


def preset(settings: Settings, name: str) -> Changes:
    """A matrix by name: "eq-29", "table-1" or "random"."""
    n_sources = len(settings.sources)
    if name == "eq-29":
        return with_matrix(settings, EQ_29)
    if name == "table-1":
        return with_matrix(
            settings, table_1(min(TABLE_1_DEGREES, key=lambda size: abs(size - n_sources))).round(4)
        )
    # Seeded by the current matrix, so that each press gives a new one.
    rng = np.random.default_rng(abs(hash(settings.matrix)))
    return {
        "matrix": random_matrix(len(settings.matrix), n_sources, rng, min_degrees=RANDOM_DEGREES).round(4)
    }


def with_own_sources(settings: Settings, keys: list[str]) -> Changes:
    """Uploaded sources join those already in the scene, each in place of a built-in one."""
    earlier = [key for key in settings.sources if key.startswith(UPLOAD)]
    own = list(dict.fromkeys([*earlier, *keys]))[-MAX_SOURCES:]
    built_in = [key for key in settings.sources if key not in earlier]
    n_staying = max(len(settings.sources) - len(own), 0)
    staying = built_in[len(built_in) - n_staying :]
    return with_sources(settings, (*own, *staying)) | {"recording": None, "start": 0}


def with_recording(upload: Upload) -> Changes:
    """The loudest ten seconds of a finished recording, with the methods that suit how it was mixed."""
    return with_model(model_of(upload.samples, upload.sample_rate)) | {
        "recording": upload.key,
        "n_sources": None,
        "start": upload.loudest_start(FIRST_EXCERPT_SECONDS),
        "seconds": float(np.clip(upload.seconds, 0.05, FIRST_EXCERPT_SECONDS)),
    }


def with_length(settings: Settings, seconds: float, total: float) -> Changes:
    """An excerpt this long of `total` seconds. It starts earlier if it would run past the end."""
    return {"seconds": seconds, "start": min(settings.start, latest_start(seconds, total))}


def latest_start(seconds: float, total: float) -> float:
    """In tenths of a second, which is the step of the excerpt's slider."""
    return max(math.floor(round(10 * (total - seconds), 6)) / 10, 0.0)


def missing_audio(settings: Settings, uploads: Uploads) -> list[str]:
    """The keys of the uploads that the scene plays but that aren't at hand."""
    return [
        key for key in dict.fromkeys(settings.audio_keys) if key.startswith(UPLOAD) and key not in uploads
    ]


def with_stand_ins(settings: Settings, missing: Collection[str]) -> Changes:
    """Demo clips in place of missing audio, each in its column of the same matrix."""
    if settings.recording:
        return {"recording": None, "start": 0}
    spare = (key for key in dict.fromkeys([*SETS["speech"], *CLIPS]) if key not in settings.sources)
    return {"sources": [next(spare) if key in missing else key for key in settings.sources]}

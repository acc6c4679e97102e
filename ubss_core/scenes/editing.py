"""Edits to a scene that touch several settings at once. Each returns the changes for `Settings.changed`."""

from typing import Any

import numpy as np

from ubss_core.directions import closest_pair, filled_from, unit_columns
from ubss_core.kinds import Array
from ubss_core.limits import MAX_SOURCES
from ubss_core.methods import BEST_MIXING_METHOD, BEST_SEPARATOR
from ubss_core.scenes.matrices import EQ_29, TABLE_1_DEGREES, random_matrix, table_1
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.scenes.uploads import Upload

Changes = dict[str, Any]

SYNTHETIC_SETS = {
    "sparse": ("synthetic/sparse",) * 4,
    "sub- and super-Gaussian": tuple(
        f"synthetic/{k}" for k in ("sub_gaussian", "sine", "super_gaussian", "sparse")
    ),
}
RANDOM_DEGREES = 10
FIRST_EXCERPT_SECONDS = 10


def with_sources(settings: Settings, sources: tuple[str, ...]) -> Changes:
    """These sources, with the matrix's columns kept as far as they go."""
    return {
        "sources": sources,
        "matrix": _resized(np.array(settings.matrix), len(settings.matrix), len(sources)),
    }


def with_set(settings: Settings, name: str) -> Changes:
    """One of the papers' sets. Synthetic sources are separated as there: in time, with the true matrix."""
    synthetic = name in SYNTHETIC_SETS
    changes = with_sources(settings, SYNTHETIC_SETS[name] if synthetic else SETS[name][:4])
    changes |= {"domain": "time" if synthetic else "stft", "true_matrix": synthetic}
    return changes | ({"method": BEST_SEPARATOR["time"]} if synthetic else {})


def with_source_count(settings: Settings, count: int) -> Changes:
    """The first `count` sources, or more of the last one's kind."""
    last = settings.sources[-1]
    kind = last.partition("/")[0]
    spare = [key for key in dict.fromkeys([*SETS.get(kind, ()), *CLIPS]) if key not in settings.sources]
    return with_sources(
        settings, (*settings.sources, *([last] * count if kind == "synthetic" else spare))[:count]
    )


def with_channel_count(settings: Settings, count: int) -> Changes:
    return {"matrix": _resized(np.array(settings.matrix), count, len(settings.sources))}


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
    own = list(dict.fromkeys([*(key for key in settings.sources if key.startswith(UPLOAD)), *keys]))[
        -MAX_SOURCES:
    ]
    built_in = [key for key in settings.sources if not key.startswith(UPLOAD)]
    spare = max(len(settings.sources) - len(own), 0)
    return with_sources(settings, (*own, *built_in[len(built_in) - spare :])) | {
        "recording": None,
        "start": 0,
    }


def with_recording(upload: Upload) -> Changes:
    """The loudest ten seconds of a finished recording, with the methods that separate best."""
    return {
        "recording": upload.key,
        "n_sources": None,
        "start": upload.loudest_start(FIRST_EXCERPT_SECONDS),
        "seconds": float(np.clip(upload.seconds, 0.05, FIRST_EXCERPT_SECONDS)),
        "domain": "stft",
        "mixing_method": BEST_MIXING_METHOD,
        "method": BEST_SEPARATOR["stft"],
    }


def _resized(matrix: Array, n_channels: int, n_sources: int) -> Array:
    """Rows and columns cut off or added. A new column points where no other does."""
    rng = np.random.default_rng(0)
    extra_rows = rng.uniform(-0.7, 0.7, (max(n_channels - len(matrix), 0), matrix.shape[1])).round(2)
    resized = np.vstack([matrix, extra_rows])[:n_channels, :n_sources]
    if n_channels < len(matrix) and (closest_pair(resized)[2] < 2 or not resized.any(axis=0).all()):
        resized = np.eye(n_channels, 1)  # the rows that were cut off told some columns apart
    candidates = unit_columns(rng.standard_normal((n_channels, 200))).round(4)
    return filled_from(candidates, resized, n_sources)

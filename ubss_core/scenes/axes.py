"""The settings that a sweep can vary, and how each one changes a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.scenes.layouts import with_distance, with_spacing
from ubss_core.scenes.resizing import with_source_count
from ubss_core.scenes.rooms import Room
from ubss_core.scenes.settings import Settings

MAX_VALUES = 50
ESTIMATOR = "mixing_method"  # the one axis whose values are names

Value = Any  # a number, or an estimator's name


@dataclass(frozen=True)
class Axis:
    label: str
    values: tuple[Value, ...]  # a useful range, for when none is given
    log: bool = False
    change: Callable[[Settings, Value], Settings] | None = None  # None sets the field of the axis's name
    option: bool = False  # only some methods have it
    whole: bool = False  # it takes only whole numbers
    kind: str | None = None  # the only kind of scene that has it


def _with_count(settings: Settings, count: float) -> Settings:
    if count not in range(2, limits.MAX_SOURCES + 1):
        raise InputError(f"n_sources must be a whole number from 2 to {limits.MAX_SOURCES}.", "n_sources")
    return settings.changed(**with_source_count(settings, int(count)))


def _with_angle(settings: Settings, degrees: float) -> Settings:
    """Turn column 2 towards or away from column 1, in the plane that they span."""
    if not 0.1 <= degrees <= 90:
        raise InputError(f"The angle must be 0.1 to 90 degrees, not {degrees:g}.", "angle")
    matrix, turn = np.array(settings.matrix), np.radians(degrees)
    plane, parts = np.linalg.qr(matrix[:, :2])
    matrix[:, 1] = plane @ (
        np.linalg.norm(parts[:, 1]) * np.copysign([np.cos(turn), np.sin(turn)], parts[:, 1])
    )
    return settings.changed(matrix=matrix)


def _for_every_source(field: str) -> Callable[[Settings, float], Settings]:
    return lambda settings, value: settings.changed(**{field: [value] * len(settings.sources)})


def _in_the_room(change: Callable[[Room, float], Room]) -> Callable[[Settings, float], Settings]:
    def changed(settings: Settings, value: float) -> Settings:
        assert settings.room
        return settings.changed(room=change(settings.room, value))

    return changed


def _with_reverberation(room: Room, seconds: float) -> Room:
    return room.changed(reverberation=seconds)


def _with_estimator(settings: Settings, name: str) -> Settings:
    return settings.changed(mixing_method=name, true_matrix=False)


# Changes are made in this order, because the later ones depend on the number of sources.
AXES = {
    "n_sources": Axis("Number of sources", (3, 4, 5, 6), change=_with_count, whole=True),
    "angle": Axis(
        "Angle between columns 1 and 2 (°)", (2, 5, 10, 20, 45, 90), True, _with_angle, kind="matrix"
    ),
    "reverberation": Axis(
        "Reverberation time (s)", (0, 0.15, 0.3, 0.5), change=_in_the_room(_with_reverberation), kind="room"
    ),
    "spacing": Axis(
        "Microphone spacing (m)", (0.02, 0.05, 0.2, 1), True, _in_the_room(with_spacing), kind="room"
    ),
    "distance": Axis(
        "Source distance (m)", (0.5, 0.8, 1.2, 1.8), False, _in_the_room(with_distance), kind="room"
    ),
    ESTIMATOR: Axis(
        "Estimator", ("local-pca", "ssd", "ratio-histogram", "direction-kmeans"), change=_with_estimator
    ),
    "snr_db": Axis("SNR (dB)", (0, 10, 20, 30, 40)),
    "window_ms": Axis("Window length (ms)", (4, 16, 32, 64, 128, 512), True),
    "epsilon": Axis("Single-source threshold ε", (0.001, 0.01, 0.1, 0.3, 1), True, option=True),
    "loudest": Axis("Energy threshold (share of points kept)", (0.002, 0.02, 0.2, 1), True, option=True),
    "beta_init": Axis("Initial β", (-0.5, 0, 1, 3, 9), False, _for_every_source("beta_init"), True),
    "variance_init": Axis(
        "Initial σ²", (0.01, 0.1, 1, 10, 100), True, _for_every_source("variance_init"), True
    ),
    "n_iter": Axis("EM iterations", (0, 1, 2, 4, 12), option=True, whole=True),
}


def look_up_axis(name: str) -> Axis:
    if name not in AXES:
        raise InputError(f"There is no setting {name[:40]!r} to vary. Choose from {', '.join(AXES)}.", "vary")
    return AXES[name]


def set_on(settings: Settings, name: str, value: Value) -> Settings:
    if AXES[name].whole and not float(value).is_integer():
        raise InputError(f"{name} takes whole numbers, not {value:g}. Round it.", name)
    change = AXES[name].change
    return change(settings, value) if change else settings.changed(**{name: value})


def written(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def parse_values(name: str, text: str) -> tuple[Value, ...]:
    """Read "1, 2, 5", or "first:last:count" spaced as the axis is drawn. Nothing means the usual range.

    A range of counts is rounded to whole numbers.
    """
    axis = look_up_axis(name)
    if name == ESTIMATOR:
        return tuple(text.replace(",", " ").split()) or axis.values
    try:
        if ":" not in text:
            return tuple(map(float, text.replace(",", " ").split())) or axis.values
        first, last, count = map(float, text.split(":"))
    except ValueError:
        raise InputError(f'{name}: give numbers such as "1, 2, 5", or "first:last:count".', name) from None
    if count not in range(1, MAX_VALUES + 1) or not np.isfinite(last - first):
        raise InputError(f"{name}: a range needs finite ends and 1 to {MAX_VALUES} values.", name)
    space = np.geomspace if axis.log and min(first, last) > 0 else np.linspace
    values = space(first, last, int(count))
    if axis.whole:
        return tuple(dict.fromkeys(values.round().tolist()))
    return tuple(float(f"{value:.4g}") for value in values)

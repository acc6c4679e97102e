"""What each stage reads of the settings: its keywords, and a key that is equal when they are."""

from typing import Any

from ubss_core.methods import MIXING_METHODS, SEPARATORS, Method
from ubss_core.scenes.settings import Settings
from ubss_core.spatial.delayed import Delayed

SCENE_FIELDS = ("sources", "matrix", "room", "snr_db", "recording", "start", "seconds", "seed")
TRANSFORM_FIELDS = ("domain", "window_ms", "overlap", "window")


def fields(settings: Settings, *names: str) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in names}


def scene_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same scene. Uploads are named by digest, so it covers them too."""
    return tuple(fields(settings, *SCENE_FIELDS).values())


def estimate_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same blind estimate of the matrix."""
    revision = MIXING_METHODS[settings.mixing_method].revision  # changes when a plug-in is edited
    return scene_key(settings), revision, *estimator_arguments(settings).items()


def model_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give a separator the same spatial model, true or estimated."""
    return scene_key(settings) if uses_true_matrix(settings) else estimate_key(settings)


def run_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same separation."""
    matrix = estimate_key(settings) if needs_estimate(settings) else None
    revision = SEPARATORS[settings.method].revision
    return scene_key(settings), matrix, revision, tuple(separator_arguments(settings).items())


def uses_true_matrix(settings: Settings) -> bool:
    """A recording has no truth, and a room has true delays but no true matrix."""
    is_known = settings.kind == "matrix" or (settings.kind == "room" and settings.model == Delayed.kind)
    return settings.true_matrix and is_known and not finds_its_own_mixing(settings)


def finds_its_own_mixing(settings: Settings) -> bool:
    return settings.model_for(settings.method) is None


def needs_estimate(settings: Settings) -> bool:
    """Whether the separator is given the estimator's result."""
    return not (uses_true_matrix(settings) or finds_its_own_mixing(settings))


def _arguments(settings: Settings, method: Method) -> dict[str, Any]:
    options = [name for name in method.options if name in Settings.model_fields]
    return {"method": method.name} | fields(settings, *TRANSFORM_FIELDS, "seed", *options)


def estimator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `estimate_mixing`."""
    return {"n_sources": settings.count} | _arguments(settings, MIXING_METHODS[settings.mixing_method])


def separator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `separate`, besides the matrix."""
    arguments = _arguments(settings, SEPARATORS[settings.method])
    if not finds_its_own_mixing(settings):
        return arguments
    count = settings.count
    if SEPARATORS[settings.method].a_channel_each and count and settings.n_channels:
        count = min(count, settings.n_channels)  # so that its failure can be heard; the outcome warns
    return {"n_sources": count} | arguments


def blind_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords with which one call of `separate` does both stages."""
    if finds_its_own_mixing(settings):
        return separator_arguments(settings)
    return (
        estimator_arguments(settings)
        | {"mixing_method": settings.mixing_method}
        | separator_arguments(settings)
    )

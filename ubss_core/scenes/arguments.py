"""What each stage reads of the settings: its keywords, and a key that is equal when they are."""

from typing import Any

from ubss_core.methods import MIXING_METHODS, SEPARATORS, Method
from ubss_core.scenes.settings import Settings

SCENE_FIELDS = ("sources", "matrix", "room", "snr_db", "recording", "start", "seconds", "seed")
TRANSFORM_FIELDS = ("domain", "window_ms", "overlap", "window")


def fields(settings: Settings, *names: str) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in names}


def scene_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same scene. Uploads are named by digest, so it covers them too."""
    return tuple(fields(settings, *SCENE_FIELDS).values())


def estimate_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same blind estimate of the matrix."""
    return scene_key(settings), *estimator_arguments(settings).items()


def run_key(settings: Settings) -> tuple[Any, ...]:
    """Equal for settings that give the same separation."""
    matrix = None if uses_true_matrix(settings) else tuple(estimator_arguments(settings).items())
    return scene_key(settings), matrix, tuple(separator_arguments(settings).items())


def uses_true_matrix(settings: Settings) -> bool:
    return settings.true_matrix and settings.recording is None


def _arguments(settings: Settings, method: Method) -> dict[str, Any]:
    options = [name for name in method.options if name in Settings.model_fields]
    return {"method": method.name} | fields(settings, *TRANSFORM_FIELDS, "seed", *options)


def estimator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `estimate_mixing`."""
    count = settings.n_sources if settings.recording else len(settings.sources)
    return {"n_sources": count} | _arguments(settings, MIXING_METHODS[settings.mixing_method])


def separator_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords that these settings give `separate`, besides the matrix."""
    return _arguments(settings, SEPARATORS[settings.method])


def blind_arguments(settings: Settings) -> dict[str, Any]:
    """The keywords with which one call of `separate` does both stages."""
    return (
        estimator_arguments(settings)
        | {"mixing_method": settings.mixing_method}
        | separator_arguments(settings)
    )

"""A scene's run, diagnosed, and a diagnosis's advice as a change of settings."""

from typing import Any

from ubss_core.base.progress import Progress, no_progress
from ubss_core.methods import BEST_ROOM_MIXING_METHOD
from ubss_core.pipeline.diagnosis import Change, Diagnosis, diagnose
from ubss_core.scenes.arguments import blind_arguments, separator_arguments, uses_true_matrix
from ubss_core.scenes.runs import Outcome, working_matrix
from ubss_core.scenes.settings import Settings


def diagnosed(settings: Settings, outcome: Outcome, progress: Progress = no_progress) -> Diagnosis:
    """For a scene with ground truth."""
    scene = outcome.scene
    assert scene.references is not None
    truth, arguments = working_matrix(scene, None), blind_arguments(settings)
    if uses_true_matrix(settings):
        arguments = separator_arguments(settings) | {"mixing": truth}
    return diagnose(
        scene.mixtures,
        scene.sample_rate,
        scene.references,
        true_mixing=truth,
        result=outcome.separation,
        progress=progress,
        inspect=False,
        **arguments,
    )


def with_change(settings: Settings, change: Change) -> dict[str, Any]:
    """A mixed scene always gives its count, so that is never the advice."""
    if change.kind == "noise":
        return {"snr_db": None}
    if change.kind == "true model":
        return {"true_matrix": True} | ({"mixing_method": BEST_ROOM_MIXING_METHOD} if settings.room else {})
    changes = {
        name: change.arguments[name] for name in ("method", "mixing_method") if name in change.arguments
    }
    return changes | ({"true_matrix": False} if "mixing_method" in changes else {})

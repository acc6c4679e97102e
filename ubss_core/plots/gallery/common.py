"""From what a caller gives to a scene, and from a plain figure to Plotly's."""

from dataclasses import replace
from typing import Any

import plotly.graph_objects as go

from ubss_core.base.checks import as_mixtures, as_signals
from ubss_core.base.errors import InputError
from ubss_core.mixing.fit import check_fit
from ubss_core.plots.figures import Figure
from ubss_core.scenes import runs
from ubss_core.scenes.arguments import uses_true_matrix
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import PAPER_METHODS, UPLOAD, Settings
from ubss_core.scenes.suiting import model_of, with_method, with_model
from ubss_core.spatial.panned import Panned, as_matrix

Subject = Settings | Scene | None

LOOK = {"template": "plotly_white", "height": 420}
LEAST_MARGIN = 45  # pixels above a plot, for its title and Plotly's buttons


def as_plotly(figure: Figure) -> go.Figure:
    """One of the plain dictionaries that the app and the reports draw, such as a reproduction's `figures`."""
    margin = figure["layout"].get("margin", {})
    margin = margin | {"t": max(margin.get("t", 0), LEAST_MARGIN)}
    return go.Figure(figure["data"], LOOK | figure["layout"] | {"margin": margin})


def opened(given: Subject, changes: dict[str, Any], model: str | None = None) -> tuple[Settings, Scene]:
    """The settings and their scene. A figure that is about one kind of spatial model names it."""
    if isinstance(given, Scene):
        scene = _checked(given)
        own = Panned.kind if scene.mixing is not None else model_of(scene.mixtures, scene.sample_rate)
        count = len(scene.truth) if scene.truth else None
        methods = PAPER_METHODS if scene.mixing is not None else with_model(own)
        settings = Settings().changed(recording=f"{UPLOAD}given", n_sources=count, **methods)
    elif isinstance(given, Settings | None):
        settings = given or Settings()
    else:
        raise InputError("Give a Settings, or your own arrays as ubss.Scene(mixtures, sample_rate).", "scene")
    settings = settings.changed(**{name: value for name, value in changes.items() if name != "method"})
    if model and settings.model != model:
        if settings.kind == "matrix":
            raise InputError("This figure is about microphones. Give a room or a recording of one.", "scene")
        settings = settings.changed(**with_model(model))
    if "method" in changes:
        settings = settings.changed(**with_method(settings, changes["method"]))
    return settings, runs.in_step(settings, scene if isinstance(given, Scene) else runs.build_scene(settings))


def spatial_model(settings: Settings, scene: Scene) -> Any:
    """The matrix or the `Delayed` that a separator is given."""
    return runs.working_matrix(
        scene, None if uses_true_matrix(settings) else runs.estimate_matrix(settings, scene)
    )


def need_truth(scene: Scene) -> None:
    if not scene.truth:
        raise InputError(
            "This figure needs the truth. Give the Scene its sources and matrix, or images.", "scene"
        )


def _checked(scene: Scene) -> Scene:
    mixtures = as_mixtures(scene.mixtures, scene.sample_rate)
    sources = None if scene.sources is None else as_signals(scene.sources, "sources", "sources")
    mixing = None
    if scene.mixing is not None:
        mixing = as_matrix(scene.mixing, len(mixtures), None if sources is None else len(sources))
    return replace(
        scene, mixtures=mixtures, sources=sources, mixing=mixing, fit=check_fit(mixtures, scene.sample_rate)
    )

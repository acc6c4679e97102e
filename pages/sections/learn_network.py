"""A network's stages, each with its score and its sound."""

import streamlit as st

from pages.sections import stepping
from pages.ui import controls, frame, state
from pages.ui.plot import plot
from ubss_core.plots.steps import changes, scores
from ubss_core.scenes.arguments import model_key
from ubss_core.scenes.runs import source_names
from ubss_core.scenes.settings import BEST_FOR_MODEL, Settings
from ubss_core.studio import learning, snippets, stages
from ubss_core.studio.visit import Shown

TITLE = "A small network mends the filter, stage by stage"


def show(shared: Settings) -> None:
    if shared.domain == "time":
        st.markdown(
            "The networks work on the spectra of sounds, and this scene is separated sample by sample."
        )
        controls.domain()
        return
    settings = shared.changed(method=BEST_FOR_MODEL[shared.model]["method"])
    state.declare(Shown(settings))
    scene = stages.scene_in_step(settings, state.uploads())
    with frame.working(f"Running {settings.method}…") as progress:
        steps = learning.network_steps(settings, state.uploads(), progress)
    if not steps:
        st.markdown(
            "This scene needs no network: with a channel for each source, the matrix is just inverted."
        )
        return
    number = stepping.slider("stage", "After stage", steps, scene)
    words, curve = st.columns([2, 3], gap="large", vertical_alignment="center")
    words.subheader(steps[number].label, anchor=False)
    words.markdown(
        f"`{settings.method}` is a Wiener filter whose variances a network corrects. Each stage looks at the "
        "last one's sound through another window: short ones tell the sources apart, and long ones resolve "
        "harmonics and echoes. Most of the error lies in the low bands, so they get the most stages."
    )
    with curve:
        names = source_names(scene, len(steps[0].order))
        drawn = (
            scores(steps, number, names, scene.measure, "Stage") if scene.truth else changes(steps, number)
        )
        plot(drawn, "network-scores", height=270)
    stepping.listen(steps[number], scene, "learn-network", (model_key(settings), number))
    frame.footer(snippets.separate(settings), ("separate", "Next: mix the separated sources"))

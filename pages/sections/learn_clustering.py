"""Spatial clustering at work: its masks round by round, the permutation problem, and its repair."""

import streamlit as st

from pages.sections import stepping
from pages.ui import controls, frame, state
from pages.ui.plot import plot
from ubss_core.plots import clustering as figures
from ubss_core.plots.steps import scores
from ubss_core.scenes.arguments import model_key
from ubss_core.scenes.runs import source_names
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.suiting import under_delays
from ubss_core.studio import learning, snippets, stages
from ubss_core.studio.visit import Shown

TITLE = "In each frequency bin, the sources form clusters"
WORDS = {
    "tied": "Each bin starts from the delays, and asks its neighbours who is sounding in each frame. So a "
    "source has one number in all bins, and the masks follow syllables.",
    "alone": "Each bin separates its own sources, but numbers them by chance. So every output is a different "
    "voice at every frequency: the **permutation problem**.",
    "repaired": "A voice starts and stops in all its bins at once. So each lone bin is renumbered until its "
    "masks rise and fall with the others', outwards from 1 kHz.",
}


def show(shared: Settings) -> None:
    settings = under_delays(shared).changed(method="cacgmm")
    state.declare(Shown(settings))
    choice, rounds = st.columns([3, 5], gap="medium", vertical_alignment="center")
    with choice:
        controls.bins()
    st.markdown(WORDS[settings.bins])
    scene = stages.scene_in_step(settings, state.uploads())
    with frame.working("Clustering…") as progress:
        watched = learning.clustering_steps(settings, state.uploads(), progress)
    steps, unit = [each.step for each in watched.rounds], "Pass" if settings.bins == "repaired" else "Round"
    with rounds:
        number = stepping.slider("round", f"After {unit.lower()}", steps, scene)
    now = watched.rounds[number]

    if now.holders is None or watched.ideal is None:
        plot(figures.masks(watched, now.owners, "The masks"), "clustering-masks", height=300)
    else:
        masks, order, ideal = st.columns([5, 3.2, 5])
        with masks:
            plot(figures.masks(watched, now.owners, "The masks"), "clustering-masks", height=270)
        with order:
            plot(figures.order(watched, now.holders, now.share_in_order), "clustering-order", height=270)
        with ideal:
            plot(
                figures.masks(watched, watched.ideal, "The truth, never seen"), "clustering-ideal", height=270
            )
    stepping.listen(now.step, scene, "learn-clustering", (model_key(settings), settings.bins))
    st.caption(
        "A loud point has the colour of the output that gets most of it. "
        + (
            "In the middle, each output has the colour of the true source that it holds in each bin. "
            if scene.truth
            else ""
        )
        + "`cacgmm` ends by filtering the last round once more."
    )

    st.header("EM fits one shape to each source in each bin", anchor=False)
    words, curve = st.columns([2, 3], gap="large", vertical_alignment="center")
    words.latex(r"p(\mathbf{z} \mid i) \propto \frac{1}{\det B_i \; (\mathbf{z}^H B_i^{-1} \mathbf{z})^m}")
    words.markdown(
        "A point's direction **z** is its channels, scaled to length 1. Echoes scatter a source's "
        "directions, so it gets a shape *B* in place of a column. Each round finds every source's chance of "
        "every point, which is its **mask**, and then refits the shapes to those points."
    )
    with curve:
        if scene.truth:
            names = source_names(scene, len(now.step.order))
            plot(scores(steps, number, names, scene.measure, unit), "clustering-scores", height=280)
    frame.footer(snippets.separate(settings), ("separate", "Next: mix the separated sources"))

"""The 2006 half of Learn: the matrix and the exponents, learned together."""

import streamlit as st

from pages.ui import controls, frame, state
from pages.ui.plot import plot
from ubss_core import metrics
from ubss_core.mixing.natural_gradient import BATCH
from ubss_core.plots import learn_2006 as figures
from ubss_core.plots.views.learning import history_2006
from ubss_core.scenes.matrices import table_1
from ubss_core.scenes.runs import source_names
from ubss_core.scenes.settings import Settings
from ubss_core.studio import editing, snippets, stages
from ubss_core.studio.visit import Shown

TITLE = "The 2006 method learns the matrix as it separates"
METHOD = {"mixing_method": "natural-gradient", "method": "ggd-map", "true_matrix": False}
TABLE_2 = {
    "sources": ["synthetic/sub_gaussian", "synthetic/sub_gaussian", "synthetic/super_gaussian"],
    "matrix": table_1(3),
    "domain": "time",
    "seconds": 1.0,
}


def show(settings: Settings) -> None:
    st.markdown(
        f"Start from random columns. For each batch of {BATCH} points, find the sources with the least "
        r"$\sum_i |s_i|^{p_i}$, set each $p_i$ by that source's kurtosis, and turn the columns by "
        r"$\Delta A = -A\,(\varphi(\hat s)\,\hat s^T + I)$."
    )
    own = editing.applied(settings, METHOD)
    state.declare(Shown(own))
    with frame.working("Learning the matrix…") as progress:
        estimate = stages.estimate_matrix(own, state.uploads(), progress)
    frame.warn(estimate.warnings)
    if estimate.detail is None:
        return
    scene = frame.scene(own)
    columns, exponents, truth = history_2006(scene, estimate)
    names = source_names(scene, columns.shape[2])
    left, right = st.columns(2)
    with left:
        plot(figures.directions(columns, truth, names), "directions-2006")
    with right:
        plot(figures.exponents(exponents, names), "exponents-2006")
    if truth is not None:
        st.caption(
            f"The matrix error ends at {metrics.mixing_error(truth, columns[-1]):.1e}. The rule is an "
            "approximation: it treats the most probable sources as if they were the true ones."
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="content"):
            controls.exponent_rule()
        st.button(
            "Another random start",
            on_click=state.update,
            kwargs={"seed": (settings.seed + 1) % 2**31},
        )
        st.button(
            "Load the paper's sub-Gaussian scene",
            on_click=state.load,
            args=(Settings().changed(**TABLE_2, **METHOD),),
        )
        st.button("Use this method on all pages", on_click=state.load, args=(own,), disabled=own == settings)
    frame.footer(snippets.detect(own))

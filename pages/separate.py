"""Separate: hear each estimate against its original, with its scores."""

import streamlit as st

from pages.sections import downloads, scores, whole_file, why_variances
from pages.ui import controls, frame
from pages.ui.player import player
from pages.ui.text import decibels
from pages.ui.tracks import anatomy_tracks, estimates, source_picker
from ubss_core.scenes.arguments import run_key, uses_true_matrix
from ubss_core.studio import snippets

settings = frame.header("Separating is choosing among solutions")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    with st.container(width=200):
        controls.method()
    with st.container(width=240):
        controls.window_length(settings)
    with st.container(width="content"):
        controls.true_matrix()
    controls.advanced([settings.method], uses_estimator=not uses_true_matrix(settings))
    overall = st.empty()

outcome = frame.outcome(settings)
frame.warn(outcome.warnings)
if outcome.scores:
    overall.metric("SIR, all sources", decibels(outcome.scores.sir), help=scores.SIR_HELP, width="content")
index, rate = source_picker(outcome.names), outcome.scene.sample_rate
player(anatomy_tracks(outcome, index), rate, "separate", identity=(run_key(settings), index))
downloads.one_by_one("estimate", outcome.names, estimates(outcome), rate)
if outcome.scene.sources is not None:
    downloads.one_by_one("original", outcome.names, outcome.scene.sources, rate)
if settings.recording:
    whole_file.show(settings, len(outcome.names))
else:
    st.header("The channels fix everything but the nullspace", anchor=False)
    words, table = st.columns([2, 3], gap="large")
    words.latex(r"\mathbf{s} = \mathbf{A}^{+}\mathbf{x} + \mathbf{V}\mathbf{z}")
    words.markdown(
        "The channels fix the first term. Any **z** gives the same channels, so a method must guess it: "
        "`pinv` takes zero, `l1` the sparsest, and `ggd-mmse` the average under the learned densities."
    )
    words.page_link("pages/geometry.py", label="See it in three dimensions", icon=":material/deployed_code:")
    with table:
        scores.per_source(settings, outcome)
why_variances.show(settings, outcome, index)
frame.footer(snippets.separate(settings), next_page=("compare", "Next: compare it with other methods"))

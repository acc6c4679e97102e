"""Separate: a mixing desk for the separated sources, and each one against its original."""

import streamlit as st

from pages.sections import desk, diagnosis, downloads, scores, solutions, whole_file, why_variances
from pages.ui import controls, frame
from pages.ui.player import player
from pages.ui.text import decibels
from pages.ui.tracks import anatomy_tracks, source_picker
from ubss_core.scenes.arguments import needs_estimate, run_key
from ubss_core.spatial.panned import Panned
from ubss_core.studio import snippets

settings = frame.header("Separate the sources, then mix them your way")
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    controls.model()
    controls.count()
    with st.container(width=170):
        controls.method()
    with st.container(width=240 if settings.kind == "matrix" else 140):
        controls.window_length(settings)
    with st.container(width="content"):
        controls.true_matrix()
    controls.advanced([settings.method], uses_estimator=needs_estimate(settings))
    overall = st.empty()

outcome = frame.outcome(settings)
scene = outcome.scene
frame.warn(outcome.warnings)
if outcome.scores:
    label, tip = scores.OVERALL[scene.measure]
    overall.metric(label, decibels(outcome.scores.sir), help=tip, width="content")
desk.show(settings, outcome)
if settings.recording:
    whole_file.show(settings, outcome)

why = st.container()
st.header("Hear one source against " + ("its original" if scene.truth else "the rest"), anchor=False)
index = source_picker(outcome.names)
player(anatomy_tracks(outcome, index), scene.sample_rate, "separate", identity=(run_key(settings), index))
downloads.one_by_one("estimate", outcome.names, outcome.sources, scene.sample_rate)
table = None
if scene.truth:
    downloads.one_by_one("original", outcome.names, scene.truth.sources, scene.sample_rate)
    table = solutions.show(scene)
if settings.model == Panned.kind:
    why_variances.show(settings, outcome, index)
frame.footer(snippets.separate(settings), next_page=("compare", "Next: compare it with other methods"))
if table:
    with table:  # these come last, since they are the slowest
        scores.per_source(settings, outcome)
    with why:
        diagnosis.show(settings)

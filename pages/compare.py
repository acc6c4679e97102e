"""Compare: several methods on the current scene, scored, timed and heard."""

import streamlit as st

from pages.sections import doubts, scores, why_variances
from pages.ui import controls, frame, state
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.text import for_markdown
from pages.ui.tracks import method_tracks, source_picker
from pages.ui.widgets import mirror
from ubss_core.base.errors import InputError
from ubss_core.methods import SEPARATORS
from ubss_core.plots.compare import bars
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.suiting import compared_runs
from ubss_core.spatial.panned import Panned
from ubss_core.studio import snippets
from ubss_core.studio.visit import Shown

TRUE, SHARED, OWN = "True", "One shared estimate", "Each method's own"
MATRICES = {
    TRUE: {"true_matrix": True, "own_matrices": False},
    SHARED: {"true_matrix": False, "own_matrices": False},
    OWN: {"own_matrices": True},
}

settings = frame.header("Same channels, different guesses")
state.declare(Shown(settings, comparison=True))
wanted = compared_runs(settings, state.uploads())
is_panned = settings.model == Panned.kind
has_truth = settings.kind == ("matrix" if is_panned else "room")
if settings.own_matrices:
    matrix = OWN
elif settings.true_matrix and has_truth:
    matrix = TRUE
else:
    matrix = SHARED
mirror(
    st.pills,
    "compared",
    "Methods",
    list(wanted),
    lambda names: state.update(compared=sorted(names or wanted)),  # the last one stays
    options=controls.offered_methods(),
    selection_mode="multi",
    help="\n\n".join(
        f"`{name}`: {for_markdown(SEPARATORS[name].summary)}." for name in controls.offered_methods()
    ),
)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    controls.model()
    mirror(
        st.radio,
        "matrices",
        "Matrix" if is_panned else "Delays",
        matrix,
        lambda name: state.update(**MATRICES[name]),
        options=list(MATRICES) if has_truth else [SHARED, OWN],
        horizontal=True,
    )
    with st.container(width=240 if settings.kind == "matrix" else 150):
        controls.window_length(*wanted.values())
    controls.advanced(wanted, uses_estimator=matrix == SHARED)

outcomes, failures = frame.outcomes(wanted)
doubts.show(wanted, outcomes, failures)
if not outcomes:
    raise InputError("No chosen method ran on this scene. Pick another, or change the settings.")

runs = {name: (wanted[name], outcome) for name, outcome in outcomes.items()}
first = next(iter(outcomes.values()))
chart, table = st.columns([2, 3], gap="large", vertical_alignment="center")
with chart:
    plot(bars(outcomes), "compare-bars", height=90 + 32 * len(runs))
st.caption(
    ("The `wiener` methods" if is_panned else "The methods made for microphones")
    + " choose their own windows; all others share the STFT above. "
    "Oracles are shown the true sources, but only in one STFT, so a method with several can pass them."
)
index = source_picker(first.names)
identity = (index, *(run_key(run) for run, _ in runs.values()))
player(method_tracks(outcomes, index), first.scene.sample_rate, "compare", identity=identity)
with table:  # last, because BSS Eval takes longer than all the rest
    scores.per_method(runs)
if is_panned:
    why_variances.show(settings, first, index)
frame.footer(snippets.separate(*(run for run, _ in runs.values())))

"""Compare: several methods on the current scene, scored, timed and heard."""

import streamlit as st

from pages.figures.compare import bars
from pages.sections import scores, why_variances
from pages.ui import controls, frame, state
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.tracks import method_tracks, source_picker
from ubss_core.base.errors import InputError
from ubss_core.methods import SEPARATORS
from ubss_core.scenes.arguments import run_key, uses_true_matrix
from ubss_core.studio import comparison, snippets

MATRICES = {
    "True": {"true_matrix": True, "own_matrices": False},
    "One shared estimate": {"true_matrix": False, "own_matrices": False},
    "Each method's own": {"own_matrices": True},
}

settings = frame.header("Same channels, different guesses")
wanted = comparison.compared_runs(settings)
st.pills(
    "Methods",
    controls.offered_methods(),
    selection_mode="multi",
    key=controls.follow("compared", list(wanted)),
    on_change=lambda: state.update(compared=st.session_state.compared or list(wanted)),
    help="\n\n".join(f"`{name}`: {method.summary}." for name, method in SEPARATORS.items()),
)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    offered = list(MATRICES)[bool(settings.recording) :]
    chosen = offered[-1 if settings.own_matrices else 0 if uses_true_matrix(settings) else -2]
    st.radio(
        "Matrix",
        offered,
        horizontal=True,
        key=controls.follow("matrices", chosen),
        on_change=lambda: state.update(**MATRICES[st.session_state.matrices]),
    )
    with st.container(width=240):
        controls.window_length(*wanted)
    controls.advanced(wanted)

runs, warnings = {}, []
for name, run in wanted.items():
    try:
        outcome = frame.outcome(run)
    except InputError as error:  # one method's estimator may fail where the others' don't
        warnings.append(f"{name} could not run. {error}")
    else:
        runs[name] = (run, outcome)
        warnings += outcome.warnings
frame.warn(dict.fromkeys(warnings))
if not runs:
    raise InputError("No chosen method ran on this scene. Pick another, or change the settings.")

outcomes = {name: outcome for name, (_, outcome) in runs.items()}
first = next(iter(outcomes.values()))
chart, table = st.columns([2, 3], gap="large", vertical_alignment="center")
with chart:
    plot(bars(outcomes), "compare-bars", height=90 + 32 * len(runs))
st.caption(
    "The `wiener` methods choose their own windows; all others share the STFT above. "
    "Oracles are shown the true sources, but only in that one STFT, so a method with several can pass them."
)
index = source_picker(first.names, "compare-source")
identity = (index, *(run_key(run) for run, _ in runs.values()))
player(method_tracks(outcomes, index), first.scene.sample_rate, "compare", identity=identity)
with table:  # last, because BSS Eval takes longer than all the rest
    scores.per_method(runs)
why_variances.show(settings, first, index)
frame.footer(snippets.separate(*(run for run, _ in runs.values())))

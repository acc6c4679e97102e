"""Why is this not better? The loss as one bar, and the change that helps most."""

import streamlit as st

from pages.ui import frame, state
from pages.ui.plot import plot
from pages.ui.text import for_markdown
from ubss_core.plots.separate import losses
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.diagnosing import with_change
from ubss_core.scenes.resizing import Changes
from ubss_core.scenes.settings import Settings
from ubss_core.studio import stages

ASKED = "diagnose"  # the run that the visitor wants explained


def show(settings: Settings) -> None:
    """It takes up to eight more separations, so it waits to be asked unless its answer is at hand."""
    st.header("Why is this not better?", anchor=False)
    if st.session_state.get(ASKED) != run_key(settings) and not stages.is_diagnosed(settings):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Find out", type="primary", icon=":material/troubleshoot:", on_click=_ask)
            st.markdown(
                "It replaces each stage by the truth in turn, and tries the remedies.", width="stretch"
            )
        return
    with frame.working("Replacing each stage by the truth…") as progress:
        found = stages.diagnose(settings, state.uploads(), progress)
    plot(losses(found), "losses", height=200)
    if found.change is None:
        st.markdown("**No one change gains half a decibel.** What is left is the separator's own limit.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        advice = (
            f"**{for_markdown(found.change.advice)}** That was tried, and gains {found.change.gain:.1f} dB."
        )
        st.markdown(advice, width="content")
        st.button("Apply it", type="primary", on_click=_apply, args=(with_change(settings, found.change),))


def _ask() -> None:
    st.session_state[ASKED] = run_key(state.settings())


def _apply(changes: Changes) -> None:
    state.update(**changes)
    _ask()

"""The pinned result beside the current one."""

import streamlit as st

from pages.ui import frame, state
from pages.ui.player import player
from pages.ui.text import decibels, for_markdown
from pages.ui.tracks import source_tracks
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.settings import Settings


def show() -> None:
    before, after = state.pinned(), state.settings()
    if before is None:
        return
    with st.container(border=True):
        st.header("Before and after", anchor="pinned")
        if run_key(before) == run_key(after):
            st.markdown("This result is pinned. Change anything, on any page, to hear it beside the new one.")
            return
        st.markdown(_differences(before, after))
        outcomes = {"Before": frame.outcome(before), "After": frame.outcome(after)}
        rate = max(outcome.scene.sample_rate for outcome in outcomes.values())
        tracks = []
        for when, outcome in outcomes.items():
            group = f"{when}: SIR {decibels(outcome.scores.sir)}" if outcome.scores else when
            tracks += source_tracks(outcome, rate, group)
        player(tracks, rate, "pinned", identity=(run_key(before), run_key(after)))
        st.button("Go back to before", on_click=state.load, args=(before,), icon=":material/undo:")


def _differences(before: Settings, after: Settings) -> str:
    changes = []
    for (name, old), (_, new) in zip(before, after, strict=True):
        if old != new:
            listed = isinstance(old or new, tuple) or name == "recording"
            changes.append(
                f"`{name}`"
                + ("" if listed else f" from {for_markdown(str(old))} to **{for_markdown(str(new))}**")
            )
    return "Changed: " + ", ".join(changes) + "."

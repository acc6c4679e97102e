"""The choice between a matrix, a room and a recording."""

from dataclasses import replace

import streamlit as st

from pages.ui import state, view
from pages.ui.widgets import mirror
from ubss_core.base.errors import InputError
from ubss_core.studio import editing

LABELS = {"matrix": "Matrix", "room": "Room", "recording": "Recording"}


def chosen() -> str:
    """The scene's kind, or "recording" while one is yet to be made or uploaded."""
    return "recording" if view.stored("kind") == "recording" else state.settings().kind


def selector() -> None:
    mirror(
        st.segmented_control,
        "kind",
        "Scene",
        chosen(),
        _choose,
        options=list(LABELS),
        format_func=LABELS.get,
        required=True,
    )


def _choose(kind: str) -> None:
    """The last scene of that kind comes back, with its methods."""
    state.look({"kind": ()})
    now = state.settings()
    if kind == now.kind:
        return
    last = next((earlier for earlier in state.history() if earlier.kind == kind), None)
    if kind == "recording" and not (last and last.recording in state.uploads()):
        state.look({"kind": (kind,)})
        return
    try:
        state.go_to(replace(state.visit(), settings=now.changed(**editing.with_kind(now, kind, last))))
    except InputError as error:
        state.refuse("sources", error)

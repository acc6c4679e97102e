"""A lesson's question and what to look for, on the page that the lesson opened."""

import streamlit as st

from pages.ui import state, view
from ubss_core.studio.lessons import LESSONS


def show() -> None:
    """In the page's flow, so that it covers nothing. It ends when the visitor leaves that page."""
    lesson, slot = LESSONS.get(view.stored("note") or ""), st.empty()
    if lesson:
        with slot.container(key="lesson-note", horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(f"**{lesson.question}** {lesson.look}", width="stretch")
            st.button("Close", icon=":material/close:", type="tertiary", on_click=_close)


def close_if_elsewhere() -> None:
    lesson = LESSONS.get(view.stored("note") or "")
    if lesson and lesson.page != state.page():
        _close()


def _close() -> None:
    state.look({"note": ()})

"""A note that one page leaves for the next, such as a lesson's question."""

import streamlit as st


def leave(markdown: str) -> None:
    st.session_state.reminder = markdown


def show() -> None:
    """Float the note, if there is one, until the visitor closes it."""
    if markdown := st.session_state.pop("reminder", None):
        st.toast(markdown, icon=":material/school:", duration="infinite")

"""Any Streamlit input as a mirror: it shows a value that lives elsewhere, and reports each edit."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.ui import clicks, state

Widget = Callable[..., Any]


def key_of(name: str) -> str:
    """To Streamlit, a widget on another page is a new one even under the same key, so pages share none."""
    return f"{state.page() or 'home'}-{name}"


def mirror(
    widget: Widget, name: str, label: str, value: Any, on_change: Callable[[Any], object], **arguments: Any
) -> None:
    """Draw `widget` at `value`. `on_change` gets the visitor's choice; if it isn't taken, that goes back."""
    key, known = key_of(name), value
    # A widget that is new to the browser starts at its default. One that is there must be told, but only if
    # it differs, so that a drag isn't disturbed.
    outdated = st.session_state.get(key, value)
    if outdated != value:
        st.session_state[key] = value

    def report() -> None:
        nonlocal known
        sent = st.session_state.get(key, known)
        # A click brings every widget's value along, and a browser that has yet to redraw brings the old one.
        if sent == known or (sent == outdated != value and clicks.is_a_click()):
            return
        known = sent
        on_change(sent)

    if widget in (st.selectbox, st.radio):
        options = list(arguments["options"])
        default = {"index": options.index(value) if value in options else None}
    elif widget in (st.multiselect, st.pills, st.segmented_control):
        default = {"default": value}
    else:
        default = {"value": value}
    widget(label, key=key, on_change=report, **default, **arguments)

"""Any Streamlit input as a mirror: it shows a value that lives elsewhere, and reports each edit."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.ui import state

Widget = Callable[..., Any]


def key_of(name: str) -> str:
    """To Streamlit, a widget on another page is a new one even under the same key, so pages share none."""
    return f"{state.page() or 'home'}-{name}"


def mirror(
    widget: Widget, name: str, label: str, value: Any, on_change: Callable[[Any], object], **arguments: Any
) -> None:
    """Draw `widget` at `value`. `on_change` gets the visitor's choice; if it isn't taken, that goes back."""
    key = key_of(name)
    # A widget that is new to the browser starts at its default. One that is there must be told, but only if
    # it differs, so that a drag isn't disturbed.
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    if widget in (st.selectbox, st.radio):
        default = {"index": list(arguments["options"]).index(value)}
    elif widget in (st.multiselect, st.pills, st.segmented_control):
        default = {"default": value}
    else:
        default = {"value": value}
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **default, **arguments)

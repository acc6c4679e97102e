"""Uploaders that hand over their files once, and are then empty and ready for the next."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui import state
from pages.ui.widgets import Widget
from ubss_core.base.errors import InputError


def uploader(
    name: str, label: str, take: Callable[[list], object], widget: Widget = st.file_uploader, **arguments: Any
) -> None:
    """Any file is let in: `take` judges it by its content. A refusal is kept under `name`."""
    count = st.session_state.get(f"{name}-taken", 0)
    given = widget(label, key=f"{name}-{count}", **arguments)
    if not given:
        return
    # Not in a callback: if a click interrupts the reading, the next run finds the files and reads them again.
    files = given if isinstance(given, list) else [given]
    try:
        take(files)
    except InputError as error:
        state.refuse(name, error)
    st.session_state[f"{name}-taken"] = count + 1
    _forget(files)
    st.rerun()


def _forget(files: list) -> None:
    """Streamlit would hold every file until the tab is gone, and has no public way to let one go."""
    context: Any = get_script_run_ctx()
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

"""The Create form's values and files. They lie on the browser's shelf, so they outlast a reload."""

from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.ui import belongings
from pages.ui.widgets import Widget, mirror
from ubss_core.base.errors import InputError

T = TypeVar("T")
Files = dict[str, UploadedFile]  # by id

VALUES = "listening-form"


def field(widget: Widget, name: str, label: str, default: T, **arguments: Any) -> T:
    """Draw one input of the form, and return its value."""
    values = _values()
    value = values.get(name, default)
    if widget == st.multiselect:
        value = [one for one in value if one in arguments["options"]]  # a pinned scene may have gone
        arguments["wrap"] = True
    mirror(widget, f"create-{name}", label, value, lambda new: values.update({name: new}), **arguments)
    return value


def files(name: str) -> Files:
    key = f"{VALUES}/{name}"
    belongings.renew([key])
    return belongings.held([key]).get(key, {})


def set_files(name: str, held: Files) -> None:
    belongings.keep(f"{VALUES}/{name}", held, sum(file.size for file in held.values()))


def _values() -> dict[str, Any]:
    if VALUES not in st.session_state:
        st.session_state[VALUES] = belongings.held([VALUES]).get(VALUES, {})
    with suppress(InputError):  # on a full shelf, the form still lasts as long as its tab
        belongings.keep(VALUES, st.session_state[VALUES], 0)
    return st.session_state[VALUES]

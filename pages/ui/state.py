"""One visitor's settings and uploads, shared by all pages and mirrored in the address bar."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ubss_core.base.errors import InputError
from ubss_core.base.limits import MAX_SOURCES
from ubss_core.scenes import links
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Upload, gather

LINK = "link"  # the place of errors in the address


def start() -> None:
    """Read the address on a visit's first run, and keep it up to date on every run."""
    if "settings" not in st.session_state:
        st.session_state.update(settings=Settings(), previous=Settings(), uploads={}, errors={}, pinned=None)
        try:
            load(links.from_query(st.query_params.to_dict()))
        except InputError as error:
            refuse(LINK, InputError(f"The link can't be used, so this is the default scene. {error}"))
    wanted = links.to_query(settings())
    for name in [name for name in st.query_params if links.belongs(name) and name not in wanted]:
        del st.query_params[name]
    if changed := {name: text for name, text in wanted.items() if st.query_params.get(name) != text}:
        st.query_params.update(changed)


def settings() -> Settings:
    return st.session_state.settings


def uploads() -> dict[str, Upload]:
    """This visitor's own audio, by key."""
    return st.session_state.uploads


def load(new: Settings) -> None:
    """Replace all settings. Call it from a callback, or follow it with `st.rerun()`."""
    gather(new.audio_keys, uploads())
    st.session_state.errors.clear()
    if new != settings():
        st.session_state.update(previous=settings(), settings=new)


def update(**changes: Any) -> None:
    """Change some settings. If they are refused, all stay, and the first one's control shows why."""
    try:
        load(settings().changed(**changes))
    except InputError as error:
        refuse(next(iter(changes)), error)


def edit(changes_for: Callable[..., dict[str, Any]], *arguments: Any) -> None:
    """Apply one of `ubss_core.studio.editing`'s edits."""
    update(**changes_for(settings(), *arguments))


def keep(upload: Upload) -> Upload:
    """Hold an upload for this visit. Past a few, the oldest that no scene uses is let go."""
    held = uploads()
    held[upload.key] = upload
    in_use = {key for kept in (settings(), pinned()) if kept for key in (*kept.sources, kept.recording)}
    for key in [key for key in held if key not in in_use][:-MAX_SOURCES]:
        del held[key]
    return upload


def undo() -> None:
    load(st.session_state.previous)


def refuse(place: str, error: InputError) -> None:
    """Keep a message for `controls.problem(place)` to show until the settings next change."""
    st.session_state.errors[place] = str(error)


def refusal(place: str) -> str | None:
    return st.session_state.errors.get(place)


def pinned() -> Settings | None:
    return st.session_state.pinned


def pin(kept: Settings | None) -> None:
    """Keep a result. While the settings differ from it, scene pages end with before beside after."""
    st.session_state.pinned = kept

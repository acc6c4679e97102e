"""The buttons beside a title: pin the result, share or load the scene, start again."""

import streamlit as st

from pages.ui import controls, state
from ubss_core.base.errors import InputError
from ubss_core.scenes import links
from ubss_core.scenes.settings import UPLOAD, Settings


def show() -> None:
    settings, pinned = state.settings(), state.pinned() is not None
    with st.container(
        horizontal=True, width="content", gap="xsmall", key="toolbar", vertical_alignment="center"
    ):
        jump = st.empty()
        if pinned:
            jump.markdown("[Before and after ↓](#pinned)&ensp;", width="content")
        st.button(
            "Unpin" if pinned else "Pin",
            icon=":material/keep:",
            on_click=state.pin,
            args=(None if pinned else settings,),
            type="primary" if pinned else "secondary",
            help="Keep this result, then change anything: the page ends with before beside after.",
            key="pin",
        )
        with st.popover("Share", icon=":material/link:"):
            _share(settings)
        st.button(
            "Reset", icon=":material/restart_alt:", on_click=state.load, args=(Settings(),), key="reset"
        )


def _share(settings: Settings) -> None:
    if any(key.startswith(UPLOAD) for key in settings.audio_keys):
        st.warning("Your own audio can't travel in a link or a scene file. Send the audio files as well.")
    st.caption("This link, like the address bar, opens this page with the same scene and settings.")
    view = {name: text for name, text in st.query_params.items() if name.startswith(links.VIEW)}
    st.code(links.to_link(st.context.url or "", settings, **view), None, wrap_lines=True)
    text = links.to_json(settings)
    st.download_button("Save the scene", text, "scene.json", "application/json", on_click="ignore")
    st.file_uploader("Load a scene", "json", key="scene-file", on_change=_load, max_upload_size=1)
    controls.problem("scene-file")


def _load() -> None:
    if file := st.session_state["scene-file"]:
        try:
            state.load(links.from_json(file.getvalue()))
        except InputError as error:
            state.refuse("scene-file", error)

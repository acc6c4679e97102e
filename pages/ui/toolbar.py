"""The buttons beside a title: pin the result, share or load the scene, undo, start again."""

import streamlit as st

from pages.ui import address, controls, state
from pages.ui.uploader import uploader
from ubss_core.scenes import links


def show() -> None:
    with st.container(
        horizontal=True, width="content", gap="xsmall", key="toolbar", vertical_alignment="center"
    ):
        jump = st.empty()
        if state.pinned():
            jump.markdown("[Before, after ↓](#pinned)", width="content")
            st.button("Unpin", icon=":material/keep:", on_click=state.unpin, type="primary", key="unpin")
        else:
            tip = "Keep this result, then change anything: the page ends with before beside after."
            st.button("Pin", icon=":material/keep:", on_click=state.pin, help=tip, key="pin")
        with st.popover("Share", icon=":material/link:"):
            _share()
        st.button("Undo", icon=":material/undo:", on_click=state.undo, disabled=not state.can_undo())
        st.button("Reset", icon=":material/restart_alt:", on_click=state.reset, key="reset")


def _share() -> None:
    if state.visit().upload_keys:
        st.warning("Your own audio can't travel in a link or a scene file. Send the audio files as well.")
    st.caption("This link, like the address bar, opens this page as you see it.")
    st.code(address.link(), None, wrap_lines=True)
    text = links.to_json(state.settings())
    st.download_button("Save the scene", text, "scene.json", "application/json", on_click="ignore")
    uploader("scene-file", "Load a scene", _load, max_upload_size=1)
    controls.problem("scene-file")


def _load(files: list) -> None:
    state.load(links.from_json(files[0].getvalue()))

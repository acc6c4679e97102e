"""In place of a page whose scene names audio that isn't here: from a link, or from before a restart."""

import streamlit as st

from pages.sections.own_audio import keep
from pages.ui import controls, frame, state
from pages.ui.uploader import uploader
from ubss_core.base.errors import InputError
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing


def missing() -> list[str]:
    return editing.missing_audio(state.settings(), state.uploads())


def show() -> None:
    settings = frame.header("This scene needs its audio")
    wanted = "a recording" if settings.recording else f"{len(missing())} of its sources"
    st.error(
        f"It uses {wanted} from an upload. Uploaded audio doesn't travel in a link or a scene file, and is "
        "gone when the app restarts. The matrix and all other settings are still here."
    )
    label = "Upload the same audio, under the same name, to go on exactly where it was"
    uploader("upload-missing", label, _take, accept_multiple_files=True)
    controls.problem("upload-missing")
    st.button("Go on with demo clips instead", on_click=state.edit, args=(editing.with_stand_ins, missing()))


def _take(files: list) -> None:
    if state.settings().recording:
        given = [Upload.of_recording(files)]
    else:
        given = [Upload.of_source(file) for file in files]
    wanted = missing()
    for upload in given:
        if upload.key in wanted:
            keep(upload)
    if others := [upload.name for upload in given if upload.key not in state.settings().audio_keys]:
        raise InputError(
            f"{', '.join(others)} is not this scene's audio: its sound or its name differs. Choose the same "
            "files in the same order, or go on with demo clips and add other audio on Mix."
        )
    state.load(state.settings())  # clears an earlier refusal

"""Separating all of an uploaded recording, once an excerpt sounds right."""

from threading import Semaphore

import streamlit as st

from pages.ui import frame, state
from ubss_core import pipeline
from ubss_core.files.results import results_zip
from ubss_core.scenes.arguments import blind_arguments
from ubss_core.scenes.settings import Settings
from ubss_core.studio.cache import turn_at

ONE_AT_A_TIME = Semaphore()  # a whole file can take a gigabyte


def show(settings: Settings) -> None:
    upload, options = state.uploads()[settings.audio_keys[0]], blind_arguments(settings)
    wanted = (upload.key, options)
    st.header("Now the whole file", anchor=False)
    st.markdown(
        f"All {upload.seconds:.0f} s, at their own rate, with the settings above. The matrix is estimated "
        "again from the whole recording, so the sources may come in another order."
    )
    if st.button("Separate the whole file", type="primary"):
        st.session_state.pop("whole-file", None)
        with frame.working("Separating the whole file…") as progress, turn_at(ONE_AT_A_TIME, progress):
            result = pipeline.separate(upload.samples, upload.sample_rate, progress=progress, **options)
        st.session_state["whole-file"] = (wanted, result)
    made_for, result = st.session_state.get("whole-file", (None, None))
    if made_for == wanted:
        frame.warn(result.warnings)
        st.download_button(
            f"Download {len(result.sources)} sources as a zip",
            lambda: results_zip(result, upload.sample_rate, inputs=[upload.name], options=options),
            "sources.zip",
            "application/zip",
            on_click="ignore",
            icon=":material/download:",
        )

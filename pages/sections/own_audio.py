"""A visitor's own audio: sources to mix, or a finished recording."""

from collections.abc import Callable

import streamlit as st

from pages.ui import controls, frame, state
from pages.ui.text import for_markdown
from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing


def uploaders(settings: Settings) -> None:
    with st.expander("Use your own audio", icon=":material/upload:"):
        finished, sources = st.columns(2, gap="large")
        with finished:
            label = "**A finished recording:** one multichannel file, or one file a channel"
            key = _key("recording")
            st.file_uploader(
                label, accept_multiple_files=True, key=key, on_change=_take, args=(key, _recording)
            )
            st.caption(f"WAV, FLAC, MP3 or Ogg, up to {limits.MAX_MINUTES} minutes. Only you can open it.")
        with sources:
            label, key = "**Sources to mix,** one a file, in place of the first ones", _key("sources")
            st.file_uploader(
                label, accept_multiple_files=True, key=key, on_change=_take, args=(key, _sources)
            )
            key = _key("microphone")
            st.audio_input(
                "Or record a source", sample_rate=48_000, key=key, on_change=_take, args=(key, _sources)
            )
            own = [state.uploads()[key].seconds for key in settings.audio_keys if key.startswith(UPLOAD)]
            if own and not settings.recording:
                _start(settings, max(own))
    controls.problem("upload")


def recording_controls(settings: Settings) -> None:
    upload = state.uploads()[settings.audio_keys[0]]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{for_markdown(upload.name)}**: {len(upload.samples)} channels, {upload.seconds:.1f} s at "
            f"{upload.sample_rate / 1000:g} kHz. Pick an excerpt to explore; the Separate page "
            "does the whole file.",
            width="stretch",
        )
        st.button("Back to mixing sources", on_click=state.update, kwargs={"recording": None, "start": 0})
    start, length, count = st.columns([2, 2, 1], gap="large")
    with start:
        _start(settings, upload.seconds)
    with length:
        lengths = [
            s for s in (1.0, 2.0, 5.0, 10.0, 20.0, float(limits.MAX_EXCERPT_SECONDS)) if s < upload.seconds
        ]
        controls.steps("seconds", "Length", [0.05, *lengths], "{:.3g} s".format)
    with count:
        counts = [0, *range(1, limits.MAX_SOURCES + 1)]
        key = controls.follow("count-recording", settings.n_sources or 0)
        st.selectbox(
            "Sources",
            counts,
            format_func=lambda n: str(n or "Count them"),
            key=key,
            on_change=lambda: state.update(n_sources=st.session_state[key] or None),
        )
    if fit := frame.scene(settings).fit:
        (st.success if fit.fits else st.error)(for_markdown(fit.message))


def _start(settings: Settings, total: float) -> None:
    latest = max(round(total - settings.seconds, 1), settings.start, 0.1)
    controls.bound(st.slider, "start", "Start of the excerpt", 0.0, latest, step=0.1, format="%.1f s")


def _key(name: str) -> str:
    """It changes after each upload is taken, which empties the widget and frees its copy of the file."""
    return f"upload-{name}-{st.session_state.get('uploads-taken', 0)}"


def _take(key: str, use: Callable[[list], editing.Changes]) -> None:
    files = st.session_state[key]
    if files:
        try:
            state.load(state.settings().changed(**use(files if isinstance(files, list) else [files])))
        except InputError as error:
            state.refuse("upload", error)
            if use is _recording:
                return  # the other channels may be on their way
        st.session_state["uploads-taken"] = st.session_state.get("uploads-taken", 0) + 1


def _recording(files: list) -> editing.Changes:
    return editing.with_recording(state.keep(Upload.of_recording(files)))


def _sources(files: list) -> editing.Changes:
    limits.check_source_count(len(files))
    return editing.with_own_sources(
        state.settings(), [state.keep(Upload.of_source(file)).key for file in files]
    )

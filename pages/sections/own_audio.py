"""A visitor's own audio: sources to mix, or a finished recording."""

import streamlit as st

from pages.ui import belongings, controls, frame, state
from pages.ui.text import for_markdown
from pages.ui.uploader import uploader
from pages.ui.widgets import mirror
from ubss_core.base import limits
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing

RECORDING_LENGTHS = (0.05, 1.0, 2.0, 5.0, 10.0, 20.0)  # seconds
SOURCE_LENGTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, float(limits.MAX_EXCERPT_SECONDS))


def uploaders(settings: Settings) -> None:
    with st.expander("Use your own audio", icon=":material/upload:"):
        finished, sources = st.columns(2, gap="large")
        with finished:
            label = "**A finished recording:** one multichannel file, or one file a channel, chosen together"
            uploader("upload-recording", label, _take_recording, accept_multiple_files=True)
            controls.problem("upload-recording")
            st.caption(
                f"Any sound or video file, up to {limits.MAX_MINUTES} minutes. Only this browser can open it."
            )
        with sources:
            label = "**Sources to mix,** one a file, in place of the first ones"
            uploader("upload-sources", label, _take_sources, accept_multiple_files=True)
            controls.problem("upload-sources")
            uploader("microphone", "Or record a source", _take_sources, st.audio_input, sample_rate=48_000)
            controls.problem("microphone")
            if not settings.recording and (total := _longest(settings)):
                _start(settings, total)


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
        length_slider(settings)
    with count:
        mirror(
            st.selectbox,
            "count-recording",
            "Sources",
            settings.n_sources or 0,
            lambda n: state.update(n_sources=n or None),
            options=range(limits.MAX_SOURCES + 1),
            format_func=lambda n: str(n or "Count them"),
        )
    if fit := frame.scene(settings).fit:
        (st.success if fit.fits else st.error)(for_markdown(fit.message))


def length_slider(settings: Settings) -> None:
    """The whole length of the visitor's own audio is always one of its stops, up to the limit."""
    total = _longest(settings)
    lengths = [s for s in RECORDING_LENGTHS if s < total] if settings.recording else list(SOURCE_LENGTHS)
    if total:
        lengths.append(min(total, float(limits.MAX_EXCERPT_SECONDS)))
    controls.steps(
        "seconds",
        "Length",
        lengths,
        lambda seconds: f"{round(seconds, 2):g} s",
        lambda seconds: state.edit(editing.with_length, seconds, total),
    )


def keep(upload: Upload) -> Upload:
    belongings.keep(upload.key, upload, upload.samples.nbytes)
    return upload


def _longest(settings: Settings) -> float:
    """The seconds of the longest upload in the scene, or 0."""
    uploads = state.uploads()
    return max((uploads[key].seconds for key in settings.audio_keys if key.startswith(UPLOAD)), default=0.0)


def _start(settings: Settings, total: float) -> None:
    latest = max(editing.latest_start(settings.seconds, total), settings.start)
    controls.bound(
        st.slider,
        "start",
        "Start of the excerpt",
        min_value=0.0,
        max_value=latest or 0.1,  # Streamlit's slider needs two ends
        step=0.1,
        format="%.1f s",
        disabled=not latest,
    )


def _take_recording(files: list) -> None:
    changes = editing.with_recording(keep(Upload.of_recording(files)))
    state.load(state.settings().changed(**changes))


def _take_sources(files: list) -> None:
    limits.check_source_count(len(files))
    keys = [keep(Upload.of_source(file)).key for file in files]
    state.load(state.settings().changed(**editing.with_own_sources(state.settings(), keys)))

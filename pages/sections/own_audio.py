"""A visitor's own audio: sources to mix, or a finished recording."""

from functools import partial

import streamlit as st

from pages.ui import belongings, controls, frame, state
from pages.ui.component import mount
from pages.ui.text import for_markdown
from pages.ui.uploader import uploader
from ubss_core.base import limits
from ubss_core.files import wav_bytes
from ubss_core.mixing.fit import Fit
from ubss_core.scenes.settings import UPLOAD, Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing

LONGEST_TAKE_SECONDS = 180  # eight channels at 48 kHz then stay under the limit on an upload
SNRS_DB = (None, *map(float, range(0, 45, 5)))
RECORDING_LENGTHS = (0.05, 1.0, 2.0, 5.0, 10.0, 20.0)  # seconds
SOURCE_LENGTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, float(limits.MAX_EXCERPT_SECONDS))


def uploaders(settings: Settings) -> None:
    with st.expander("Use your own audio", icon=":material/upload:"):
        finished, sources = st.columns(2, gap="large")
        with finished:
            _recording_uploader()
        with sources:
            label = "**Sources to mix,** one a file, in place of the first ones"
            uploader("upload-sources", label, _take_sources, accept_multiple_files=True)
            controls.problem("upload-sources")
            uploader("microphone", "Or record a source", _take_sources, st.audio_input, sample_rate=48_000)
            controls.problem("microphone")
            if total := _longest(settings):
                _start(settings, total)


def recording_inputs() -> None:
    here, from_a_file = st.columns(2, gap="large", border=True)
    with here:
        st.markdown("**Record here,** with two or three people speaking at once, a metre away and well apart")
        limit = {"channels": limits.MAX_CHANNELS, "seconds": LONGEST_TAKE_SECONDS}
        mount("recorder", data=limit | {"uploader": "upload-recording"}, key="recorder")
        st.caption(
            "It takes all the channels that the device gives, with echo cancelling, noise suppression and "
            f"gain control off, for up to {LONGEST_TAKE_SECONDS // 60} minutes."
        )
    with from_a_file:
        _recording_uploader()


def _recording_uploader() -> None:
    label = "**A finished recording:** one multichannel file, or one file a channel, chosen together"
    uploader("upload-recording", label, _take_recording, accept_multiple_files=True)
    controls.problem("upload-recording")
    st.caption(f"Any sound or video file, up to {limits.MAX_MINUTES} minutes. Only this browser can open it.")


def recording_controls(settings: Settings) -> None:
    upload = state.uploads()[settings.audio_keys[0]]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{for_markdown(upload.name)}**: {len(upload.samples)} channels, {upload.seconds:.1f} s at "
            f"{upload.sample_rate / 1000:g} kHz. Pick an excerpt to explore; the Separate page "
            "does the whole file.",
            width="stretch",
        )
        whole = partial(wav_bytes, upload.samples, upload.sample_rate)
        st.download_button(
            "Save all of it", whole, "recording.wav", on_click="ignore", icon=":material/download:"
        )
    start, length, count = st.columns([2, 2, 1], gap="large")
    with start:
        _start(settings, upload.seconds)
    with length:
        length_slider(settings)
    with count:
        controls.count()
    if fit := frame.scene(settings).fit:
        _verdict(settings, fit)


def _verdict(settings: Settings, fit: Fit) -> None:
    if fit.kind == "mono":
        st.error(for_markdown(fit.message))
        return
    words, choice = st.columns([3, 1], gap="medium", vertical_alignment="center")
    words.info(f"{for_markdown(fit.message)} The pages separate it with `{settings.method}`.")
    with choice:
        controls.model()


def noise_length_and_seed(settings: Settings) -> None:
    noise, length, seed = st.columns([2, 2, 1], gap="medium")
    with noise:
        controls.steps("snr_db", "Noise, as SNR", SNRS_DB, lambda db: "none" if db is None else f"{db:g} dB")
    with length:
        length_slider(settings)
    with seed:
        controls.bound(st.number_input, "seed", "Seed", min_value=0, max_value=2**31 - 1)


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
    state.look({"kind": (), "desk": ()})


def _take_sources(files: list) -> None:
    limits.check_source_count(len(files))
    keys = [keep(Upload.of_source(file)).key for file in files]
    state.load(state.settings().changed(**editing.with_own_sources(state.settings(), keys)))

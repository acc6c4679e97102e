"""Mix: choose the sources and a matrix or a room, or bring a finished recording."""

from functools import partial

import streamlit as st

from pages.sections import downloads, matrix_editor, own_audio, room_editor, scene_kind, source_picker
from pages.ui import controls, frame
from pages.ui.player import Track, player
from pages.ui.tracks import channel_tracks
from ubss_core.files import format_matrix, wav_bytes
from ubss_core.plots.colours import COLOURS
from ubss_core.scenes.arguments import scene_key
from ubss_core.scenes.settings import Settings
from ubss_core.studio import snippets

TITLES = {
    "matrix": "Each channel is a weighted sum of the sources",
    "room": "In a room, each source has its own delays",
    "recording": "A recording comes without its truth",
}


def given(settings: Settings) -> None:
    scene = frame.scene(settings)
    st.header("What the separator is given", anchor=False)
    tracks = channel_tracks(scene, "The channels")
    files = {"mixture.wav": partial(wav_bytes, scene.mixtures, scene.sample_rate)}
    if scene.sources is not None:
        hidden = "The true sources, which a blind method never sees"
        tracks += [
            Track(name, scene.sources[i], COLOURS[i], group=hidden) for i, name in enumerate(scene.names)
        ]
        files["sources.wav"] = partial(wav_bytes, scene.sources, scene.sample_rate)
    player(tracks, scene.sample_rate, "mix", identity=scene_key(settings))
    frame.downloads(files | ({} if scene.mixing is None else {"matrix.csv": format_matrix(scene.mixing)}))
    if scene.sources is not None:
        downloads.one_by_one("original", scene.names, scene.sources, scene.sample_rate)


def footer(settings: Settings) -> None:
    wanted = "the matrix" if settings.model == "panned" else "the delays"
    frame.footer(snippets.mix(settings), next_page=("detect", f"Next: find {wanted} from the channels alone"))


kind = scene_kind.chosen()
settings = frame.header(TITLES[kind])
with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
    scene_kind.selector()
    if kind != "recording":
        source_picker.counts(settings)
        st.space("stretch")
    if kind == "room":
        room_editor.presets()
    elif kind == "matrix":
        source_picker.sets(settings)
controls.problem("sources")

# The uploaders are drawn before the editors, so that a scene that is refused can still be replaced.
editors = st.container(key=f"editors-{kind}")
if kind == "recording":
    own_audio.recording_inputs()
    if settings.recording:
        with editors:
            own_audio.recording_controls(settings)
            given(settings)
        footer(settings)
elif kind == "room":
    own_audio.uploaders(settings)
    with editors:
        outputs = room_editor.show(settings)
        source_picker.lists(settings)
        with st.container(horizontal=True, gap="xsmall"):
            source_picker.sets(settings)
        room_editor.acoustics(settings)
    given(settings)
    footer(settings)
    source_picker.credits()
    with outputs:
        room_editor.separated(settings)
else:
    own_audio.uploaders(settings)
    with editors:
        source_picker.lists(settings)
        matrix_editor.show(settings)
    given(settings)
    footer(settings)
    source_picker.credits()

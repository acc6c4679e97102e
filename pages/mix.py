"""Mix: choose the sources and the matrix, or bring a finished recording."""

from functools import partial

import streamlit as st

from pages.sections import downloads, matrix_editor, own_audio, source_picker
from pages.ui import frame
from pages.ui.player import Track, player
from pages.ui.tracks import channel_tracks
from ubss_core.files import format_matrix, wav_bytes
from ubss_core.plots.colours import COLOURS
from ubss_core.scenes.arguments import scene_key
from ubss_core.studio import snippets

settings = frame.header("Each channel is a weighted sum of the sources")
editors = st.container()
own_audio.uploaders(settings)  # first, so that a scene that is refused can still be replaced
with editors:
    if settings.recording:
        own_audio.recording_controls(settings)
    else:
        source_picker.show(settings)
        matrix_editor.show(settings)

scene = frame.scene(settings)
st.header("What the separator is given", anchor=False)
tracks = channel_tracks(scene, "The channels")
files = {"mixture.wav": partial(wav_bytes, scene.mixtures, scene.sample_rate)}
if scene.sources is not None and scene.mixing is not None:
    hidden = "The true sources, which a blind method never sees"
    tracks += [Track(name, scene.sources[i], COLOURS[i], group=hidden) for i, name in enumerate(scene.names)]
    files["sources.wav"] = partial(wav_bytes, scene.sources, scene.sample_rate)
player(tracks, scene.sample_rate, "mix", identity=scene_key(settings))
frame.downloads(files | ({} if scene.mixing is None else {"matrix.csv": format_matrix(scene.mixing)}))
if scene.sources is not None:
    downloads.one_by_one("original", scene.names, scene.sources, scene.sample_rate)

frame.footer(snippets.mix(settings), next_page=("detect", "Next: find the matrix from the channels alone"))
source_picker.credits()

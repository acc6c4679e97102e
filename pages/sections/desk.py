"""The mixing desk, and what is downloaded from it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from pages.ui import state
from pages.ui.component import mount, movable
from pages.ui.player import Track, packed
from pages.ui.tracks import score_note
from ubss_core.files import wav_bytes
from ubss_core.plots.colours import COLOURS
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings
from ubss_core.separation import Separation
from ubss_core.studio import desk
from ubss_core.studio.cache import remember


def show(settings: Settings, outcome: Outcome) -> None:
    limits = {"lowest": desk.LOWEST_DB, "highest": desk.HIGHEST_DB}
    movable("desk", {"faders": [fader.model_dump() for fader in _faders(outcome)]} | limits, _take)
    with st.container(key="unseen-desk-sounds"):
        mount(
            "desk_sounds",
            data=remember(("desk", run_key(settings)), lambda: _sounds(settings, outcome)),
            key="desk-sounds",
        )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        downloads("desk", outcome, outcome.separation, outcome.order.tolist)
        n_channels = len(outcome.scene.mixtures)
        folded = "" if n_channels == 2 else " The desk plays them side by side, from left to right."
        expected = ""
        if not outcome.scores and score_note(outcome, 0):
            expected = " **≈** marks the SDR that is expected of a source, judged from the recording alone."
        st.caption(
            f"The stems and the residual add up to the recording. Each file has its {n_channels} "
            f"channels.{folded}{expected}",
            width="stretch",
        )


def downloads(key: str, outcome: Outcome, separation: Separation, order: Callable[[], Sequence[int]]) -> None:
    """Two buttons. `order` gives the output of `separation` that each of the outcome's strips stands for."""
    faders, rate = _faders(outcome), outcome.scene.sample_rate
    files = {
        "remix.wav": ("Remix", lambda: wav_bytes(desk.remix(separation, order(), faders), rate)),
        "stems.zip": ("Stems", lambda: desk.stems_zip(separation, order(), outcome.names, rate)),
    }
    for name, (label, content) in files.items():
        st.download_button(
            label, content, name, key=f"{key}-{label}", on_click="ignore", icon=":material/download:"
        )


def _faders(outcome: Outcome) -> list[desk.Fader]:
    return desk.from_texts(state.visit().view.get("desk", ()), len(outcome.names))


def _take(moved: dict[str, Any]) -> None:
    state.look({"desk": desk.to_texts([desk.Fader(**fader) for fader in moved["faders"]])})


def _sounds(settings: Settings, outcome: Outcome) -> bytes:
    tracks = [
        Track(name, desk.in_stereo(outcome.image(i)), COLOURS[i], score_note(outcome, i))
        for i, name in enumerate(outcome.names)
    ]
    tracks.append(Track("Residual", desk.in_stereo(outcome.separation.residual), note="the rest"))
    return packed(tracks, outcome.scene.sample_rate, ("desk", run_key(settings)), spectrograms=False)

"""A room: its floor plan, its controls, and the sound that goes in and comes out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.sections import own_audio
from pages.ui import controls, frame, state
from pages.ui.component import movable
from pages.ui.grid import number_grid
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.text import signed, swatch, table
from pages.ui.tracks import mixture_track, source_tracks
from pages.ui.widgets import mirror
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.rooms import responses
from ubss_core.scenes import layouts
from ubss_core.scenes.arguments import run_key, scene_key
from ubss_core.scenes.rooms import Room
from ubss_core.scenes.settings import Settings

PLAN_HEIGHT = 400
REVERBERATIONS = (0.0, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)  # seconds
SPACINGS = (0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.1, 0.14, 0.2, 0.3, 0.4, 0.6, 1.0, 1.5, 2.0)  # metres


def presets() -> None:
    for layout in layouts.LAYOUTS.values():
        st.button(layout.label, on_click=_change, args=("room", partial(_laid_out, layout)))


def show(settings: Settings) -> DeltaGenerator:
    """Returns the place for `separated`, which is slow and so comes last."""
    room, scene = _room(), frame.scene(settings)
    plan, beside = st.columns([5, 6], gap="medium")
    with plan:
        notes = [f"{signed(1000 * delay, '+.2f')} ms" for delay in room.direct_sound().delays[1]]
        drawn = {"names": scene.names, "notes": notes, "colours": COLOURS, "height": PLAN_HEIGHT}
        movable("plan", room.model_dump() | drawn, _move)
        controls.problem("room")
    with beside:
        left, right = st.columns(2, gap="medium")
        with left:
            reverberation_slider()
        with right:
            spacing_slider()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.model()
            with st.container(width=170):
                controls.method()
            with st.popover("Walls and heights"):
                _measurements(room)
        heard = [mixture_track(scene)]
        player(
            heard,
            scene.sample_rate,
            "room-mixture",
            identity=scene_key(settings),
            spectrograms=False,
            loops=True,
        )
        return st.container()


def separated(settings: Settings) -> None:
    outcome = frame.outcome(settings)
    tracks, rate = source_tracks(outcome), outcome.scene.sample_rate
    player(tracks, rate, "room-separated", identity=run_key(settings), spectrograms=False, loops=True)
    frame.warn(outcome.warnings)


def acoustics(settings: Settings) -> None:
    room, scene = _room(), frame.scene(settings)
    st.header("Sound comes late, and then comes again", anchor=False)
    words, picture = st.columns([5, 6], gap="medium")
    with words:
        st.markdown(
            "Each microphone hears a source through a **filter**: first the direct sound, delayed by its "
            "path, then the walls' echoes. These are the delays after microphone 1:"
        )
        heads = ["Source", *(f"M{j + 1}" for j in range(1, len(room.microphones)))]
        rows = [
            [swatch(i, name), *(_delay(delay, scene.sample_rate, len(delays) == 2) for delay in delays[1:])]
            for i, (name, delays) in enumerate(zip(scene.names, room.direct_sound().delays.T, strict=True))
        ]
        st.markdown(table(heads, rows))
    with picture:
        plot(responses(room, scene.sample_rate, scene.names), "responses", height=130 + 45 * len(scene.names))
    own_audio.noise_length_and_seed(settings)


def reverberation_slider() -> None:
    controls.stops(
        "reverberation",
        "Reverberation time",
        _room().reverberation,
        REVERBERATIONS,
        lambda seconds: f"{seconds:g} s" if seconds else "pure delays",
        lambda seconds: _change("reverberation", lambda room: room.changed(reverberation=seconds)),
        help="How long the echoes take to fall by 60 dB. A living room has about 0.4 s.",
    )


def spacing_slider() -> None:
    controls.stops(
        "spacing",
        "Microphones apart",
        layouts.spacing_of(_room()),
        SPACINGS,
        lambda metres: f"{round(100 * metres, 1):g} cm",
        lambda metres: _change("spacing", partial(layouts.with_spacing, metres=metres)),
        help="At 16 kHz, sound travels 2.1 cm in one sample.",
    )


def directional_switch() -> None:
    mirror(
        st.toggle,
        "directional",
        "Directional",
        _room().directional,
        lambda on: _change("room", lambda room: room.changed(directional=on)),
        help="Wide cardioids that face away from each other, so a source's side changes its level too.",
    )


def _room() -> Room:
    room = state.settings().room
    assert room is not None
    return room


def _change(place: str, changed: Callable[[Room], Room]) -> None:
    """A room that can't be is refused at the control that asked for it."""
    if room := state.settings().room:
        try:
            state.load(state.settings().changed(room=changed(room)))
        except InputError as error:
            state.refuse(place, error)


def _laid_out(layout: layouts.Layout, room: Room) -> Room:
    return layout.room(len(room.sources))


def _move(moved: dict[str, Any]) -> None:
    _change("room", lambda room: room.changed(sources=moved["sources"], microphones=moved["microphones"]))


def _measurements(room: Room) -> None:
    """Everything in metres, to type: the plan has no way to change a wall or a height."""
    directional_switch()
    for field, noun, places in (
        ("size", "wall", np.array([room.size])),
        ("sources", "source", np.array(room.sources)),
        ("microphones", "microphone", np.array(room.microphones)),
    ):
        headings = (
            ["The room's size in metres"]
            if field == "size"
            else [f"{noun.title()} {i + 1}" for i in range(len(places))]
        )
        number_grid(f"room-{field}", places.T, "xyz", headings, partial(_type, field), noun)


def _type(field: str, values: Array) -> None:
    if np.isnan(values).any():
        raise InputError("Every cell needs a number of metres.")
    room = _room().changed(**{field: values[:, 0] if field == "size" else values.T})
    state.load(state.settings().changed(room=room))


def _delay(seconds: float, sample_rate: int, in_samples_too: bool) -> str:
    samples = f", {signed(seconds * sample_rate, '+.1f')} samples" if in_samples_too else ""
    return f"{signed(1000 * seconds, '+.2f')} ms{samples}"

"""A slider through a method's steps, with each step's score and sound."""

from collections.abc import Hashable, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import view
from pages.ui.player import Track, player
from pages.ui.text import decibels
from pages.ui.tracks import NO_OUTPUT
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.views.steps import Step
from ubss_core.scenes.runs import source_names
from ubss_core.scenes.scene import Scene


def slider(name: str, label: str, steps: Sequence[Step], scene: Scene) -> int:
    """It opens on the last step."""
    last = len(steps) - 1
    control, score = st.columns([3, 1], gap="large", vertical_alignment="center")
    with control:
        number = view.slider(name, label, 0, last, last)
    show_score(score, steps[number], scene)
    return number


def show_score(place: DeltaGenerator, step: Step, scene: Scene) -> None:
    if step.overall is not None:
        place.metric(f"{scene.measure} here", decibels(step.overall))


def listen(step: Step, scene: Scene, key: str, identity: Hashable) -> None:
    tracks = [
        Track(name, step.sounds[i], COLOURS[i], _note(step, i))
        for i, name in enumerate(source_names(scene, len(step.sounds)))
    ]
    player(tracks, scene.sample_rate, key, identity=(identity, step.label), spectrograms=False, loops=True)
    if step.sounds.shape[-1] < scene.mixtures.shape[1]:
        seconds = step.sounds.shape[-1] / scene.sample_rate
        st.caption(f"Every step is kept in memory, so this is only the first {seconds:.1f} s.")


def _note(step: Step, source: int) -> str:
    if step.order[source] < 0:
        return NO_OUTPUT
    return "" if step.each is None else decibels(step.each[source])

"""Lessons: a question, scenes that answer it, and a click to open each where its cause shows."""

from dataclasses import replace

import streamlit as st

from pages.ui import frame, state, view
from pages.ui.player import player
from pages.ui.tracks import source_tracks
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.settings import Settings
from ubss_core.studio.lessons import LESSONS
from ubss_core.studio.visit import Shown


def numbered(name: str) -> str:
    return f"{list(LESSONS).index(name) + 1} · {LESSONS[name].title}"


def open_case(name: str, settings: Settings) -> None:
    lesson = LESSONS[name]
    # The page must open on its last step, and on the source that the lesson is about.
    defaults = dict.fromkeys(("kind", "paper", "step", "desk"), ())
    shown = {**defaults, "note": (name,), "source": (str(lesson.source + 1),), **lesson.view}
    state.go_to(replace(state.visit(), settings=settings, pinned=Shown(lesson.before)).viewing(shown))
    st.switch_page(f"pages/{lesson.page}.py")


frame.header("Break it, and learn why", scene=False)
menu, body = st.columns([1, 3], gap="large")
with menu:
    name = view.choice(
        st.radio,
        "lesson",
        "Lesson",
        list(LESSONS),
        next(iter(LESSONS)),
        numbered,
        label_visibility="collapsed",
    )
lesson, first = LESSONS[name], next(iter(LESSONS[name].scenes))

with body:
    st.header(lesson.question, anchor=False)
    st.markdown(f"**Listen.** {lesson.listen}")
    sounds = st.container()
    st.markdown(f"**Look.** {lesson.look}")
    with st.container(horizontal=True):
        for label, settings in lesson.cases.items():
            st.button(
                f"Open “{label}” in {lesson.page.title()}",
                type="primary",
                icon=":material/arrow_forward:",
                help=f"It replaces your scene, and pins “{first}” to compare with. Undo brings yours back.",
                on_click=open_case,
                args=(name, settings),
            )
    with st.expander("The answer", key=f"answer-{name}"):
        st.markdown(lesson.answer)

with sounds:  # last, so that the words don't wait for the separations
    outcomes = {label: frame.outcome(settings) for label, settings in lesson.scenes.items()}
    heading = " or ".join(dict.fromkeys(outcome.names[lesson.source] for outcome in outcomes.values()))
    tracks = [
        replace(source_tracks(outcome)[lesson.source], label=label, group=f"{heading}, as separated")
        for label, outcome in outcomes.items()
    ]
    identity = tuple(map(run_key, lesson.scenes.values()))
    player(tracks, outcomes[first].scene.sample_rate, "lesson-player", identity=(name, identity))

"""The form for a new test, from scenes or from uploaded files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.listening import draft, manage
from pages.listening.own_files import ChosenFiles, excerpt_form
from pages.listening.routes import READY_MADE_PATH
from pages.ui import frame, state
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, part_of
from ubss_core.listening import protocol, stimuli
from ubss_core.listening.guessing import needed_correct
from ubss_core.listening.material import Material
from ubss_core.listening.protocol import KINDS, Design, Kind
from ubss_core.listening.store import Stimuli, Store
from ubss_core.methods import SEPARATORS
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import SETS
from ubss_core.scenes.suiting import suitable_methods
from ubss_core.studio.excerpts import from_scene
from ubss_core.studio.ready_made import METHODS

ADVISED_EXCERPTS = 5  # BS.1534-3
LOADING_SHARE = 0.8  # of the progress bar: separating takes longer than making anchors
FIRST_TITLE = "Which separation sounds best?"
FIRST_KIND: Kind = "quality"
SCENES, FILES = "From scenes", "From my own files"
CURRENT = "Current scene"
ROOM_METHODS = ("room-net", "cacgmm", "l1", "mask")
CAPTIONS = {
    "quality": "Rate 0 to 100, with low-pass and artifact anchors",
    "interference": "Rate 0 to 100, with the other sources as the anchor",
    "abx": "Say whether X is A or B",
}


@dataclass(frozen=True)
class Part:
    """Excerpts that have been chosen, and not yet computed or read."""

    systems: list[list[str]]  # their names, for each excerpt
    load: Callable[[Progress], list[Material]]


@dataclass
class Order:
    """A click on "Create the test". Any other click cuts a run short, so the order stands until it is met."""

    placed: bool = False
    build: Callable[[], tuple[Design, Stimuli]] | None = None  # from the form as it stood at the click
    code: str | None = None  # of its test, once that is stored
    met: bool = False

    def place(self) -> None:
        self.placed = True

    def drop(self) -> None:
        self.placed, self.build = False, None


def show(store: Store) -> None:
    order: Order = st.session_state.setdefault("create-order", Order())
    if order.met:  # a late second click still reaches that order, and so doesn't place this one
        order = st.session_state["create-order"] = Order()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.link_button("Try a ready-made test", READY_MADE_PATH, icon=":material/headphones:")
        st.markdown("Or make your own below. A class takes it on their own phones, from a QR code.")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        title = draft.field(st.text_input, "title", "Title", FIRST_TITLE, max_chars=protocol.MAX_TITLE)
        kind = draft.field(
            st.radio,
            "kind",
            "Kind",
            FIRST_KIND,
            options=list(KINDS),
            format_func=KINDS.get,
            captions=list(CAPTIONS.values()),
        )
        repeats, against_reference = _abx_options() if kind == "abx" else (1, True)
    with right:
        origin = draft.field(st.radio, "origin", "Sounds", SCENES, options=[SCENES, FILES], horizontal=True)
        try:
            parts = _scenes(kind) if origin == SCENES else _files(kind)
            if parts is None:
                order.drop()
                st.caption("Give each excerpt a reference and at least one system's output.")
                return
            systems = [names for part in parts for names in part.systems]
            n_trials = stimuli.check_plan(kind, systems, repeats, against_reference)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Create the test", type="primary", on_click=order.place)
                st.caption(f"Trials: {n_trials}. {_advice(kind, n_trials, repeats)}")
            if order.placed:
                order.build = order.build or partial(_build, title, kind, parts, repeats, against_reference)
                _meet(order, store)
        except InputError as error:
            order.drop()
            manage.complain(error)


def _meet(order: Order, store: Store) -> None:
    """Make the test, and go to its invitation."""
    assert order.build
    order.code = order.code or store.create(*order.build())
    state.look({"listening": (manage.INVITE,), "test": (order.code,)})
    order.met, order.build = True, None
    st.rerun()


def _advice(kind: Kind, n_trials: int, repeats: int) -> str:
    if kind != "abx":
        return "For a study, five or more excerpts are advised." if n_trials < ADVISED_EXCERPTS else ""
    if needed := needed_correct(repeats, n_pairs=n_trials // repeats):
        return f"For one listener, {needed} of {repeats} right on a pair is significant."
    return f"With {repeats} a pair, no single listener's score can be significant; the class's can."


def _build(
    title: str, kind: Kind, parts: list[Part], repeats: int, against_reference: bool
) -> tuple[Design, Stimuli]:
    with frame.working("Making the stimuli…") as progress:
        materials, share = [], LOADING_SHARE / len(parts)
        for i, part in enumerate(parts):
            materials += part.load(part_of(progress, i * share, (i + 1) * share))
        return stimuli.build_test(
            title,
            kind,
            materials,
            repeats=repeats,
            against_reference=against_reference,
            progress=part_of(progress, LOADING_SHARE, 1),
        )


def _abx_options() -> tuple[int, bool]:
    tip = "Fixed beforehand. The more pairs there are, the more a listener must get right on each."
    repeats = draft.field(
        st.number_input, "repeats", "Trials a pair", 10, min_value=1, max_value=protocol.MAX_TRIALS, help=tip
    )
    pairings = ["Each system and the reference", "The systems and each other"]
    return repeats, draft.field(st.selectbox, "pairs", "Pairs", pairings[0], options=pairings) == pairings[0]


def _scenes(kind: Kind) -> list[Part]:
    offered = {CURRENT: state.settings(), "Pinned scene": state.pinned()}
    scenes = {name: scene for name, scene in offered.items() if scene and scene.recording is None}
    scenes |= {name.title(): Settings().changed(sources=keys[:4]) for name, keys in SETS.items()}
    scenes["Voices in a room"] = Settings().changed(
        sources=SETS["speech"][:3], room=LAYOUTS["spaced"].room(3)
    )
    tip = "The current scene is the one on the other pages. The others are made from the demo clips."
    chosen = draft.field(st.multiselect, "scenes", "Scenes", list(scenes)[:1], options=list(scenes), help=tip)
    small = kind == "abx"  # each pair is repeated, so a little goes a long way
    targets = {}
    for name in chosen:
        names = frame.scene(scenes[name]).names
        label, default = f"Target sources: {name.lower()}", list(names[:1] if small else names)
        picked = draft.field(st.multiselect, f"targets-{name}-{names}-{small}", label, default, options=names)
        targets[name] = [names.index(source) for source in picked]
    methods = _methods([scenes[name] for name in chosen], small)

    def part(name: str) -> Part:
        return Part(
            [methods] * len(targets[name]),
            lambda progress: from_scene(
                name, scenes[name], targets[name], methods, state.uploads(), progress
            ),
        )

    return [part(name) for name in chosen if targets[name]]


def _methods(scenes: list[Settings], small: bool) -> list[str]:
    """Every system is rated on every excerpt, so those that suit all the scenes are offered."""
    suited = [suitable_methods(scene, state.uploads()) for scene in scenes]
    offered = [name for name in SEPARATORS if all(name in names for names in suited)]
    in_a_room = any(scene.model == "delayed" for scene in scenes)
    own = [name for name in offered if SEPARATORS[name].function]
    usual = [name for name in (*own[:3], *(ROOM_METHODS if in_a_room else METHODS)) if name in offered]
    tip = "Those that suit every chosen scene. Within a scene, all are given the same matrix or delays."
    # One memory for each kind of list, or a choice would outlive its options.
    memory = f"methods-{small}-{'-'.join(offered)}"
    return draft.field(
        st.multiselect, memory, "Methods", usual[:2] if small else usual, options=offered, help=tip
    )


def _files(kind: Kind) -> list[Part] | None:
    n_excerpts = draft.field(
        st.number_input, "excerpts", "Excerpts", 1, min_value=1, max_value=protocol.MAX_EXCERPTS, width=160
    )
    excerpts = []
    for number in range(1, n_excerpts + 1):
        with st.expander(f"Excerpt {number}", expanded=True):
            excerpts.append(excerpt_form(f"excerpt-{number}", with_others=kind == "interference"))

    def part(files: ChosenFiles) -> Part:
        return Part([files.systems], lambda _: [files.material()])

    return [part(files) for files in excerpts if files] if all(excerpts) else None

"""The form for a new test, from scenes or from uploaded files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.listening import manage
from pages.listening.routes import READY_MADE_PATH
from pages.ui import frame, state
from pages.ui.text import for_markdown
from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, part_of
from ubss_core.files import read_audio
from ubss_core.listening import protocol, stimuli
from ubss_core.listening.material import Material, from_files
from ubss_core.listening.protocol import KINDS, Kind
from ubss_core.listening.store import Store
from ubss_core.methods import SEPARATORS
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import SETS
from ubss_core.scenes.uploads import Upload
from ubss_core.studio.excerpts import from_scene
from ubss_core.studio.ready_made import METHODS

CURRENT = "Current scene"
CAPTIONS = {
    "quality": "Rate 0 to 100, with low-pass and artifact anchors",
    "interference": "Rate 0 to 100, with the other sources as the anchor",
    "abx": "Say whether X is A or B",
}


@dataclass(frozen=True)
class Part:
    """Excerpts that have been chosen, and not yet computed or read."""

    n_systems: list[int]  # one entry an excerpt
    load: Callable[[Progress], list[Material]]


def show(store: Store) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.link_button("Try a ready-made test", READY_MADE_PATH, icon=":material/headphones:")
        st.markdown("Or make your own below. A class takes it on their own phones, from a QR code.")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        title = st.text_input("Title", "Which separation sounds best?", max_chars=protocol.MAX_TITLE)
        kind = st.radio("Kind", list(KINDS), format_func=KINDS.__getitem__, captions=list(CAPTIONS.values()))
        repeats, against_reference = _abx_options() if kind == "abx" else (1, True)
    with right:
        origin = st.radio("Sounds", ["From scenes", "From my own files"], horizontal=True)
        parts = _scenes(kind) if origin == "From scenes" else _files(kind)
        try:
            if parts is None:
                st.caption("Give each excerpt a reference and at least one system's output.")
                return
            sizes = [size for part in parts for size in part.n_systems]
            n_trials = stimuli.check_size(kind, sizes, repeats, against_reference)
            with st.container(horizontal=True, vertical_alignment="center"):
                wanted = st.button("Create the test", type="primary")
                few = kind != "abx" and n_trials < 5
                st.caption(f"Trials: {n_trials}." + " For a study, five or more excerpts are advised." * few)
            if wanted:
                with frame.working("Making the stimuli…") as progress:
                    materials, share = [], 0.8 / len(parts)
                    for i, part in enumerate(parts):
                        materials += part.load(part_of(progress, i * share, (i + 1) * share))
                    built = stimuli.build_test(
                        title,
                        kind,
                        materials,
                        repeats=repeats,
                        against_reference=against_reference,
                        progress=part_of(progress, 0.8, 1),
                    )
                manage.show_created(store.create(*built))
        except InputError as error:
            manage.complain(error)


def _abx_options() -> tuple[int, bool]:
    tip = "Fixed beforehand. With 10 trials, one listener needs 9 right for p < 0.05; with 16, 12."
    repeats = st.number_input("Trials a pair", 1, protocol.MAX_TRIALS, 10, help=tip)
    pairings = ["Each system and the reference", "The systems and each other"]
    return repeats, st.selectbox("Pairs", pairings) == pairings[0]


def _scenes(kind: Kind) -> list[Part]:
    offered = {CURRENT: state.settings(), "Pinned scene": state.pinned()}
    scenes = {name: scene for name, scene in offered.items() if scene and scene.recording is None}
    scenes |= {name.title(): Settings().changed(sources=keys[:4]) for name, keys in SETS.items()}
    tip = "The current scene is the one on the other pages. The others are 3 × 4 mixtures of the demo clips."
    chosen = st.multiselect("Scenes", list(scenes), next(iter(scenes)), help=tip)
    small = kind == "abx"  # each pair is repeated, so a little goes a long way
    targets = {}
    for name in chosen:
        names = frame.scene(scenes[name]).names
        picked = st.multiselect(f"Target sources: {name.lower()}", names, names[:1] if small else names)
        targets[name] = [names.index(source) for source in picked]
    tip = "Within a scene, all methods are given the same mixing matrix."
    methods = st.multiselect("Methods", list(SEPARATORS), METHODS[:2] if small else METHODS, help=tip)

    def part(name: str) -> Part:
        return Part(
            [len(methods)] * len(targets[name]),
            lambda progress: from_scene(
                name, scenes[name], targets[name], methods, state.uploads(), progress
            ),
        )

    return [part(name) for name in chosen if targets[name]]


def _files(kind: Kind) -> list[Part] | None:
    n_excerpts = st.number_input("Excerpts", 1, protocol.MAX_EXCERPTS, width=160)
    parts = []
    for number in range(1, n_excerpts + 1):
        with st.expander(f"Excerpt {number}", expanded=True):
            parts.append(_excerpt(kind, f"excerpt-{number}"))
    return [part for part in parts if part] if all(parts) else None


def _excerpt(kind: Kind, key: str) -> Part | None:
    reference = st.file_uploader("Reference", key=f"{key}-reference")
    outputs = st.file_uploader("The systems' outputs", accept_multiple_files=True, key=f"{key}-systems")
    others: list[UploadedFile] = []
    if kind == "interference":
        label = "The other sources, for the anchor"
        others = st.file_uploader(label, accept_multiple_files=True, key=f"{key}-others")
    with st.container(horizontal=True):
        start = st.number_input("Start (s)", 0.0, limits.MAX_MINUTES * 60.0, step=1.0, key=f"{key}-start")
        longest = float(limits.MAX_EXCERPT_SECONDS)
        seconds = st.number_input("Length (s), at most", 1.0, longest, 10.0, 1.0, key=f"{key}-seconds")
    names = [
        st.text_input(
            f"System name for {for_markdown(file.name)}",
            PurePath(file.name).stem[: protocol.MAX_TITLE],
            protocol.MAX_TITLE,
            key=f"name-{file.file_id}",
            help="Give a system the same name in every excerpt. Listeners never see it.",
        )
        for file in outputs
    ]
    if reference is None or not outputs:
        return None

    def read(file: UploadedFile, name: str | None = None) -> Upload:
        whole = Upload(file.name, *read_audio(file))
        if whole.seconds <= start:
            raise InputError(f"{file.name} lasts only {whole.seconds:.1f} s. Start earlier.")
        return Upload(name or PurePath(file.name).stem, whole.excerpt(start, seconds), whole.sample_rate)

    return Part(
        [len(outputs)],
        lambda _: [from_files(read(reference), list(map(read, outputs, names)), list(map(read, others)))],
    )

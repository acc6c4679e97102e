"""What surrounds every page: the style, the title, the scene's toolbar, progress and errors."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from inspect import getsource
from secrets import token_hex
from time import monotonic

import streamlit as st

from pages.ui import address, controls, lesson_note, state, toolbar
from pages.ui.text import for_markdown, in_the_queue
from ubss_core.base.errors import InputError
from ubss_core.base.paths import ASSETS
from ubss_core.base.progress import Progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.studio import queues, stages
from ubss_core.studio.editing import NO_START

PATIENCE_SECONDS = 0.3  # shorter work shows no progress bar
REDRAW_SECONDS = 0.1


@contextmanager
def around(page: st.Page) -> Iterator[None]:
    """The block draws the page. Bad input becomes a message, with a way back."""
    st.set_page_config(f"{page.title} · ubss", ASSETS / "components" / "icon.svg", layout="wide")
    st.html(ASSETS / "components" / "app.css")
    lesson_note.close_if_elsewhere()
    address.keep_up()
    try:
        with one_blas_thread():
            yield
    except InputError as error:
        st.error(for_markdown(str(error)))
        with st.container(horizontal=True):
            if state.can_undo():
                st.button("Undo the last change", on_click=state.undo, icon=":material/undo:")
            if error.field in ("epsilon", "loudest"):
                st.page_link("pages/detect.py", label="Change ε on Detect", icon=":material/arrow_forward:")
            if error.field in NO_START:
                st.button("Drop the initial values", on_click=state.update, kwargs=NO_START)


def header(title: str, *, scene: bool = True) -> Settings:
    """A page's claim; with `scene`, also the toolbar. Returns the settings."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title(title, anchor=False, width="stretch")
        if scene:
            toolbar.show()
    controls.problem(state.LINK)
    lesson_note.show()
    return state.settings()


@contextmanager
def working(label: str) -> Iterator[Progress]:
    """A `Progress` that floats a bar over the page. Each tick also lets Streamlit abandon a stale run."""
    slot, due, drawn = st.empty(), monotonic() + PATIENCE_SECONDS, None

    def progress(done: float) -> None:
        nonlocal due, drawn
        state.stop_if_replaced()
        place = queues.place()
        bar = (round(100 * min(max(done, 0), 1)), f"{in_the_queue(place)}." if place else label)
        if bar != drawn and monotonic() >= due:
            due, drawn = monotonic() + REDRAW_SECONDS, bar
            slot.container(key=f"working-{token_hex(4)}").progress(*bar)

    try:
        yield progress
    finally:
        slot.empty()


def scene(settings: Settings) -> Scene:
    with working("Simulating the room…") as progress:
        return stages.build_scene(settings, state.uploads(), progress)


def outcome(settings: Settings) -> Outcome:
    """The cached run for these settings, with progress while it is computed."""
    with working(f"Separating with {settings.method}…") as progress:
        return stages.run(settings, state.uploads(), progress)


def outcomes(runs: Mapping[str, Settings]) -> tuple[dict[str, Outcome], dict[str, InputError]]:
    """Those that ran, and why the others didn't: one method's estimator may fail where another's doesn't."""
    done, failures = {}, {}
    for name, run in runs.items():
        try:
            done[name] = outcome(run)
        except InputError as error:
            failures[name] = error
    return done, failures


def warn(messages: Iterable[str]) -> None:
    """Warnings in a slot that is always there, so that plots below aren't remounted."""
    slot = st.empty()
    if text := "\n\n".join(map(for_markdown, messages)):
        slot.warning(text, icon=":material/warning:")


def downloads(files: Mapping[str, str | Callable[[], bytes]]) -> None:
    """A row of buttons. A callable makes its file only when it is asked for."""
    with st.container(horizontal=True, gap="small"):
        for name, content in files.items():
            st.download_button(
                name, content, name, on_click="ignore", icon=":material/download:", type="tertiary"
            )


def footer(code: str, next_page: tuple[str, str] | None = None, plain: Sequence[Callable] = ()) -> None:
    """The code that reproduces the page, and the page to go to next with its label."""
    show_code(code, plain)
    if next_page:
        st.page_link(f"pages/{next_page[0]}.py", label=f"**{next_page[1]}**", icon=":material/arrow_forward:")


def show_code(code: str, plain: Sequence[Callable] = ()) -> None:
    """`plain` has the functions of `paper_2009` that do the page's work."""
    with st.expander("Show the code", icon=":material/code:"):
        if not plain:
            st.code(code)
            return
        calls, method = st.tabs(["Reproduce this page", "The 2009 method, step by step"])
        calls.code(code)
        method.caption(
            "From `ubss_core.nullspace.paper_2009`: plain and slow, in the paper's order and with its "
            "equation numbers. The page runs faster code, which is tested against this."
        )
        method.code(_source(tuple(plain)))


@cache
def _source(functions: tuple[Callable, ...]) -> str:
    return "\n\n".join(map(getsource, functions))

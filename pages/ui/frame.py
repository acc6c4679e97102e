"""What surrounds every page: the style, the title, the scene's toolbar, progress and errors."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from secrets import token_hex
from time import monotonic

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pages.ui import controls, reminder, state, toolbar
from pages.ui.text import for_markdown
from ubss_core.base.errors import InputError
from ubss_core.base.paths import ASSETS
from ubss_core.base.progress import Progress
from ubss_core.base.threads import one_blas_thread
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.studio import stages

PATIENCE_SECONDS = 0.3  # shorter work shows no progress bar
TICK_SECONDS = 0.05


@one_blas_thread()
def show(page: StreamlitPage, ending: Callable[[], None]) -> None:
    """Run a page, then its `ending`. Bad input becomes a message, with a way back."""
    st.set_page_config(f"{page.title} · ubss", ASSETS / "components" / "icon.svg", layout="wide")
    st.html(ASSETS / "components" / "app.css")
    state.start()
    reminder.show()
    try:
        page.run()
        ending()
    except InputError as error:
        st.error(for_markdown(str(error)))
        with st.container(horizontal=True):
            st.button("Undo the last change", on_click=state.undo, icon=":material/undo:")
            if error.field in ("epsilon", "loudest"):
                st.page_link("pages/detect.py", label="Change ε on the Detect page")


def header(title: str, *, scene: bool = True) -> Settings:
    """A page's claim; with `scene`, also the toolbar. Returns the settings."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title(title, anchor=False, width="stretch")
        if scene:
            toolbar.show()
    controls.problem(state.LINK)
    return state.settings()


@contextmanager
def working(label: str) -> Iterator[Progress]:
    """A `Progress` that floats a bar over the page. Each tick also lets Streamlit abandon a stale run."""
    slot, due = st.empty(), monotonic() + TICK_SECONDS
    visible_from = monotonic() + PATIENCE_SECONDS

    def progress(done: float) -> None:
        nonlocal due
        if (now := monotonic()) >= due:
            due = now + TICK_SECONDS
            if now < visible_from:
                slot.empty()
            else:
                slot.container(key=f"working-{token_hex(4)}").progress(min(max(done, 0.0), 1.0), label)

    try:
        yield progress
    finally:
        slot.empty()


def scene(settings: Settings) -> Scene:
    return stages.build_scene(settings, state.uploads())


def outcome(settings: Settings) -> Outcome:
    """The cached run for these settings, with progress while it is computed."""
    with working(f"Separating with {settings.method}…") as progress:
        return stages.run(settings, state.uploads(), progress)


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


def footer(code: str, next_page: tuple[str, str] | None = None) -> None:
    """The code that reproduces the page, and the page to go to next with its label."""
    show_code(code)
    if next_page:
        st.page_link(f"pages/{next_page[0]}.py", label=f"**{next_page[1]}**", icon=":material/arrow_forward:")


def show_code(code: str) -> None:
    with st.expander("Show the code", icon=":material/code:"):
        st.code(code)

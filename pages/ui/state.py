"""The one home of a visitor's choices. Widgets and the address are drawn from it, and ask it to change."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pages.ui import belongings
from ubss_core.base.errors import InputError
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing
from ubss_core.studio.visit import Query, Shown, View, Visit, undone

LINK = "link"  # the place of errors in the address
UNDO_STEPS = 100  # a lecture's worth, at about 2 kB each


@dataclass
class Tab:
    """What the server knows of one browser tab. If it is lost, the tab's address gives the visit back."""

    visit: Visit = field(default_factory=Visit)
    page: str = ""
    shown: Shown | None = None  # if the page's result isn't simply that of the settings
    steps: deque[tuple[Visit, Visit]] = field(default_factory=lambda: deque(maxlen=UNDO_STEPS))
    refusals: dict[str, str] = field(default_factory=dict)


def start(page: str, link: Query, linked_page: str) -> None:
    """Begin a run. The link that the tab came with counts only on its first."""
    if "tab" not in st.session_state:
        try:
            opened = Tab(Visit.from_query(link, linked_page), linked_page)
        except InputError as error:
            opened = Tab(page=linked_page)
            opened.refusals[LINK] = f"The link can't be used, so this is the default scene. {error}"
        st.session_state.tab = opened
    tab = _tab()
    if page != tab.page:
        tab.page, tab.shown = page, None
        tab.refusals.clear()


def _tab() -> Tab:
    return st.session_state.tab


def stop_if_replaced() -> None:
    """End this run if a newer click waits. Streamlit checks that whenever the session state is read."""
    _tab()


def page() -> str:
    return _tab().page


def visit() -> Visit:
    return _tab().visit


def settings() -> Settings:
    return visit().settings


def uploads() -> dict[str, Upload]:
    """This visitor's own audio that the visit uses or has used, by key."""
    keys = visit().upload_keys.union(*(before.upload_keys for before, _ in _tab().steps))
    return belongings.held(sorted(keys))


def history() -> list[Settings]:
    """The settings that Undo would go back through, the latest first."""
    return [before.settings for before, _ in reversed(_tab().steps)]


def go_to(new: Visit) -> None:
    """One step, which Undo takes back. Call this and its kin from a callback, or follow with `st.rerun()`."""
    tab = _tab()
    tab.refusals.clear()
    if new != tab.visit:
        tab.steps.append((tab.visit, new))
        tab.visit = new


def load(new: Settings) -> None:
    """Replace all settings."""
    go_to(replace(visit(), settings=new))


def update(**changes: Any) -> None:
    """Change some settings. If they are refused, all stay, and the first one's control shows why."""
    try:
        load(editing.applied(settings(), changes))
    except InputError as error:
        refuse(next(iter(changes)), error)


def edit(changes_for: Callable[..., dict[str, Any]], *arguments: Any) -> None:
    """Apply one of `ubss_core.studio.editing`'s edits."""
    try:
        update(**changes_for(settings(), *arguments))
    except InputError as error:
        refuse(error.field or "sources", error)


def look(changes: View) -> None:
    """Set some of the pages' own controls. The scene stays, so this is no step for Undo."""
    _tab().visit = visit().viewing(changes)


def reset() -> None:
    go_to(Visit(pinned=visit().pinned))


def can_undo() -> bool:
    return bool(_tab().steps)


def undo() -> None:
    tab = _tab()
    tab.refusals.clear()
    if tab.steps:
        tab.visit = undone(tab.visit, *tab.steps.pop())


def refuse(place: str, error: InputError) -> None:
    """Keep a message for `controls.problem(place)` to show until the next step, or the next page."""
    _tab().refusals[place] = str(error)


def refusal(place: str) -> str | None:
    return _tab().refusals.get(place)


def declare(result: Shown) -> None:
    """Say which result this page shows, for Pin."""
    _tab().shown = result


def shown() -> Shown:
    return _tab().shown or Shown(settings())


def pinned() -> Settings | None:
    kept = visit().pinned
    return kept.settings if kept else None


def pin() -> None:
    """Keep the page's result. Scene pages then end with before beside after."""
    go_to(replace(visit(), pinned=shown()))


def unpin() -> None:
    go_to(replace(visit(), pinned=None))

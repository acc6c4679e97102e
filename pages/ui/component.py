"""Mounts the components in assets/components."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from ubss_core.base.paths import ASSETS


@cache
def _script(name: str) -> str:
    return (ASSETS / "components" / f"{name}.js").read_text("utf-8")


def mount(name: str, **arguments: Any) -> Any:
    # Registered on each use, because the registry belongs to the running server.
    return st.components.v2.component(f"ubss_{name}", js=_script(name), isolate_styles=False)(**arguments)


def movable(name: str, data: dict[str, Any], take: Callable[[dict[str, Any]], object]) -> None:
    """A component that acts at once in the browser, and then tells `take` what was moved.

    Each move has a ticket, which comes back with the data. So the answer to the last move is known.
    """

    def moved() -> None:
        if move := st.session_state[name].get("moved"):
            st.session_state[f"{name}-ticket"] = move["ticket"]
            take(move)

    mount(
        name, data=data | {"ticket": st.session_state.get(f"{name}-ticket")}, key=name, on_moved_change=moved
    )

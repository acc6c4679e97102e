"""Mounts the components in assets/components."""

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

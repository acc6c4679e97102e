"""Which sounds are in the scene."""

import streamlit as st

from pages.ui import controls, state
from pages.ui.text import swatch
from ubss_core.base import limits
from ubss_core.base.paths import ASSETS
from ubss_core.scenes import resizing
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import BUILT_IN, SETS, title
from ubss_core.studio import editing


def show(settings: Settings) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for label, count, most, edit in (
            ("Sources", len(settings.sources), limits.MAX_SOURCES, resizing.with_source_count),
            ("Channels", len(settings.matrix), limits.MAX_CHANNELS, resizing.with_channel_count),
        ):
            key = controls.follow(f"count-{label}", count)
            resize = lambda edit=edit, key=key: state.edit(edit, st.session_state[key])  # noqa: E731
            st.number_input(label, 2, most, key=key, on_change=resize, width=130)
        st.space("stretch")
        for name in [*SETS, *editing.SYNTHETIC_SETS]:
            st.button(name[0].upper() + name[1:], on_click=state.edit, args=(editing.with_set, name))

    names = {key: f"{title(key)} ({key.partition('/')[0]})" for key in BUILT_IN}
    names |= {key: f"{own.name} (yours)" for key, own in state.uploads().items() if len(own.samples) == 1}
    with st.container(horizontal=True, gap="xsmall", key="sources"):
        for i, source in enumerate(settings.sources):
            key = controls.follow(f"source-{i}", source)
            label = swatch(i, f"Source {i + 1}")
            st.selectbox(label, names, format_func=names.__getitem__, key=key, on_change=_replace, args=(i,))
    controls.problem("sources")


def _replace(index: int) -> None:
    sources = list(state.settings().sources)
    sources[index] = st.session_state[f"source-{index}"]
    state.update(sources=sources)


def credits() -> None:
    with st.expander("Credits for the demo clips", icon=":material/attribution:"):
        st.markdown((ASSETS / "clips" / "CREDITS.md").read_text("utf-8").partition("\n")[2])

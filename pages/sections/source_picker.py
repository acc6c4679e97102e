"""Which sounds are in the scene."""

from functools import partial

import streamlit as st

from pages.ui import state
from pages.ui.text import swatch
from pages.ui.widgets import mirror
from ubss_core.base import limits
from ubss_core.base.paths import ASSETS
from ubss_core.scenes import resizing
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import BUILT_IN, SETS, title
from ubss_core.studio import editing


def counts(settings: Settings) -> None:
    for label, count, most, edit in (
        ("Sources", len(settings.sources), limits.MAX_SOURCES, resizing.with_source_count),
        ("Channels", settings.n_channels, limits.MAX_CHANNELS, resizing.with_channel_count),
    ):
        resize = partial(state.edit, edit)
        mirror(
            st.number_input, f"count-{label}", label, count, resize, min_value=2, max_value=most, width=125
        )


def sets(settings: Settings) -> None:
    for name in SETS if settings.room else [*SETS, *editing.SYNTHETIC_SETS]:
        st.button(name[0].upper() + name[1:], on_click=state.edit, args=(editing.with_set, name))


def lists(settings: Settings) -> None:
    names = _names()
    with st.container(horizontal=True, gap="xsmall", key="sources"):
        for i, source in enumerate(settings.sources):
            label, replace = swatch(i, f"Source {i + 1}"), partial(_replace, i)
            mirror(st.selectbox, f"source-{i}", label, source, replace, options=names, format_func=names.get)


def _names() -> dict[str, str]:
    """By key. A list knows its entries by their names, so two files of one name are told apart."""
    names = {key: f"{title(key)} ({key.partition('/')[0]})" for key in BUILT_IN}
    own = {key: upload.name for key, upload in state.uploads().items() if len(upload.samples) == 1}
    for number, (key, name) in enumerate(own.items(), 1):
        is_repeated = list(own.values()).count(name) > 1
        names[key] = f"{name} (yours, {number})" if is_repeated else f"{name} (yours)"
    return names


def _replace(index: int, key: str) -> None:
    sources = list(state.settings().sources)
    sources[index] = key
    state.update(sources=sources)


def credits() -> None:
    with st.expander("Credits for the demo clips", icon=":material/attribution:"):
        st.markdown((ASSETS / "clips" / "CREDITS.md").read_text("utf-8").partition("\n")[2])

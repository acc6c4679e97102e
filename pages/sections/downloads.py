"""Each source as a file of its own, under the name that the page gives it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.ui.text import for_file_name, for_markdown, swatch
from ubss_core.base.arrays import Array
from ubss_core.files import wav_bytes


def one_by_one(kind: str, names: Sequence[str], signals: Array, sample_rate: int) -> None:
    """A row of buttons for signals (M, n). `kind` is "estimate" or "original"."""
    with st.container(horizontal=True, gap="medium", vertical_alignment="center", key=f"downloads-{kind}"):
        st.markdown(f"Download an {kind}:", width=155)
        for i, (name, signal) in enumerate(zip(names, signals, strict=True)):
            file_name = f"{for_file_name(name)} {kind}.wav"
            st.download_button(
                swatch(i, name),
                partial(wav_bytes, signal, sample_rate),
                file_name,
                help=for_markdown(file_name),
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
                key=f"download-{kind}-{i}",
            )

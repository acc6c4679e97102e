"""A grid of numbers to type into. Unlike `st.data_editor`, it can say what is wrong with a cell."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from pages.ui import controls, state
from ubss_core.base.arrays import Array
from ubss_core.files.matrix import parse_number


def number_grid(
    key: str, values: Array, rows: Sequence[str], headings: Sequence[str], on_edit: Callable[[Array], object]
) -> None:
    """Show `values` (rows, columns) under Markdown `headings`. `on_edit` gets NaN for what is no number.

    A refused edit stays in its cell, so that a user can pass through a bad matrix on the way to a good one.
    Its message, kept under `key`, is shown below.
    """
    cells = {(r, c): f"{key}-{r}-{c}" for r, c in np.ndindex(values.shape)}
    drafting = state.refusal(key) and st.session_state.get(f"{key}-shown") == values.tolist()
    st.session_state[f"{key}-shown"] = values.tolist()
    texts = {place: f"{values[place]:.5g}" for place in cells}
    for place, cell in cells.items():
        if not drafting or cell not in st.session_state:
            controls.follow(cell, texts[place])

    def edited() -> None:
        typed = values.copy()  # untouched cells keep the digits that aren't shown
        for place, cell in cells.items():
            if st.session_state[cell] != texts[place]:
                typed[place] = parse_number(st.session_state[cell])
        on_edit(typed)

    with st.container(key=f"grid-{key}", gap="xsmall"):
        with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="bottom"):
            for heading in ["&nbsp;", *headings]:
                st.caption(heading)
        for r, row in enumerate(rows):
            with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
                st.text(row)
                for c in range(len(headings)):
                    label = f"{row}, source {c + 1}"
                    st.text_input(label, key=cells[r, c], on_change=edited, label_visibility="collapsed")
    controls.problem(key)

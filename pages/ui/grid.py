"""A grid of numbers to type or paste into. Unlike `st.data_editor`, it can say what is wrong with a cell."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from pages.ui import controls, state
from pages.ui.component import mount
from pages.ui.widgets import key_of, mirror
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.files.cells import Table, parse_number
from ubss_core.studio.pasting import pasted_into


def number_grid(
    name: str,
    values: Array,
    rows: Sequence[str],
    headings: Sequence[str],
    take: Callable[[Array], object],
    noun: str = "source",
) -> None:
    """Show `values` (rows, columns) under Markdown `headings`. `take` gets NaN for what is no number.

    If `take` refuses an edit, the edit stays in its cell with the reason below, so that a user can pass
    through a bad matrix on the way to a good one.
    """
    accepted = [[f"{entry:.5g}" for entry in row] for row in values]
    draft_of, draft = st.session_state.get(f"{name}-draft", (None, None))
    texts = draft if state.refusal(name) and draft_of == accepted else accepted

    def in_cells() -> Table:
        """Streamlit may drop the state of a cell that wasn't edited."""
        return [
            [st.session_state.get(key_of(f"{name}-{r}-{c}"), text) for c, text in enumerate(row)]
            for r, row in enumerate(texts)
        ]

    def submit(cells: Table) -> None:
        st.session_state[f"{name}-draft"] = (accepted, cells)
        typed = values.copy()
        for r, c in np.ndindex(values.shape):
            if cells[r][c] != accepted[r][c]:  # untouched cells keep the digits that aren't shown
                typed[r, c] = parse_number(cells[r][c])
        try:
            take(typed)
        except InputError as error:
            state.refuse(name, error)

    def pasted() -> None:
        if block := st.session_state[f"{name}-paste"].get("block"):
            try:
                submit(pasted_into(in_cells(), block["text"], *divmod(block["cell"], len(headings))))
            except InputError as error:
                st.session_state[f"{name}-draft"] = (accepted, in_cells())
                state.refuse(name, error)

    with st.container(key=f"grid-{name}", gap="xsmall"):
        with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="bottom"):
            for heading in ["&nbsp;", *headings]:
                st.caption(heading)
        for r, row in enumerate(rows):
            with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
                st.text(row)
                for c, text in enumerate(texts[r]):
                    mirror(
                        st.text_input,
                        f"{name}-{r}-{c}",
                        f"{row}, {noun} {c + 1}",
                        text,
                        lambda _: submit(in_cells()),
                        label_visibility="collapsed",
                    )
        with st.container(key=f"unseen-{name}-paste"):
            mount("paste", key=f"{name}-paste", on_block_change=pasted)
    controls.problem(name)

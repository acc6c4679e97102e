"""The mixing matrix, its presets and its geometry, and the noise."""

import numpy as np
import streamlit as st

from pages.sections import own_audio
from pages.ui import frame, state
from pages.ui.grid import number_grid
from pages.ui.plot import plot
from pages.ui.text import for_markdown, signed, swatch, table
from pages.ui.uploader import uploader
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.files import parse_matrix
from ubss_core.plots.mix import directions
from ubss_core.scenes.settings import Settings
from ubss_core.signals.directions import closest_pair
from ubss_core.studio import editing

PRESETS = {"eq-29": "2009, eq. 29", "table-1": "2006, Table 1", "random": "Random"}


def show(settings: Settings) -> None:
    matrix, names = np.array(settings.matrix), frame.scene(settings).names
    editor, picture = st.columns([3, 2], gap="large")
    with editor:
        rows = [f"Ch {i + 1}" for i in range(len(matrix))]
        headings = [swatch(i, name) for i, name in enumerate(names)]
        number_grid("matrix", matrix, rows, headings, _take)
        with st.container(horizontal=True, gap="xsmall"):
            for name, label in PRESETS.items():
                tip = "Unit columns, with a condition number under 5" if name == "random" else None
                st.button(label, on_click=state.edit, args=(editing.preset, name), help=tip)
            with st.popover("Paste or load"):
                _importer()
        own_audio.noise_length_and_seed(settings)
    with picture:
        first, second, degrees = closest_pair(matrix)
        plot(directions(matrix, names), "directions", height=310)
        st.markdown(
            f"Condition number **{_condition(matrix)}**. Closest columns, **{degrees:.1f}°** apart: "
            f"{headings[first]} and {headings[second]}."
        )


def _condition(matrix: np.ndarray) -> str:
    condition = np.linalg.cond(matrix)
    return f"{condition:.1f}" if condition < 1e6 else "over a million (a channel adds nothing)"


def _take(matrix: Array) -> None:
    state.load(state.settings().changed(matrix=matrix))


def _importer() -> None:
    """What was read is shown first, since a label or a title could have been taken for numbers."""
    preview = st.container()  # on top, where a short screen has it in sight
    with st.form("pasted-matrix", border=False):
        label = "Cells from a spreadsheet, or MATLAB or NumPy"
        st.text_area(label, key="matrix-text", placeholder="[1 0.5 0; 0 0.5 1]")
        st.form_submit_button("Read it", on_click=lambda: _read("The text", st.session_state["matrix-text"]))
    uploader("matrix-file", "Or a CSV or text file", _read_file, max_upload_size=1)
    with preview:
        _preview()


def _preview() -> None:
    origin, matrix, refusal = st.session_state.get("matrix-read", ("", None, None))
    if refusal:
        st.error(for_markdown(refusal))
    if matrix is None:
        return
    n_channels, n_sources = matrix.shape
    st.markdown(f"{for_markdown(origin)} reads as **{n_channels} channels × {n_sources} sources**:")
    heads = ["", *(f"Source {i + 1}" for i in range(n_sources))]
    rows = [[f"Ch {i + 1}", *(signed(entry, ".5g") for entry in row)] for i, row in enumerate(matrix)]
    st.markdown(table(heads, rows))
    if np.array_equal(matrix, state.settings().matrix):
        st.success("This is the scene's matrix now.")
    else:
        st.button("Use this matrix", type="primary", on_click=state.edit, args=(editing.with_matrix, matrix))


def _read_file(files: list) -> None:
    _read(files[0].name, files[0].getvalue())


def _read(origin: str, content: str | bytes) -> None:
    try:
        matrix = parse_matrix(content)
        state.settings().changed(**editing.with_matrix(state.settings(), matrix))
    except InputError as error:
        st.session_state["matrix-read"] = (origin, None, str(error))
    else:
        st.session_state["matrix-read"] = (origin, matrix, None)

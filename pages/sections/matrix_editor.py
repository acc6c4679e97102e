"""The mixing matrix, its presets and its geometry, and the noise."""

import numpy as np
import streamlit as st

from pages.figures.mix import directions
from pages.ui import controls, frame, state
from pages.ui.grid import number_grid
from pages.ui.plot import plot
from pages.ui.text import swatch
from ubss_core.base import limits
from ubss_core.base.errors import InputError
from ubss_core.files import parse_matrix
from ubss_core.scenes.settings import Settings
from ubss_core.signals.directions import closest_pair
from ubss_core.studio import editing

PRESETS = {"eq-29": "2009, eq. 29", "table-1": "2006, Table 1", "random": "Random"}
SNRS_DB = (None, *map(float, range(0, 45, 5)))


def show(settings: Settings) -> None:
    matrix, names = np.array(settings.matrix), frame.scene(settings).names
    editor, picture = st.columns([3, 2], gap="large")
    with editor:
        rows = [f"Ch {i + 1}" for i in range(len(matrix))]
        headings = [swatch(i, name) for i, name in enumerate(names)]
        number_grid("matrix", matrix, rows, headings, lambda typed: state.update(matrix=typed))
        with st.container(horizontal=True, gap="xsmall"):
            for name, label in PRESETS.items():
                tip = "Unit columns, with a condition number under 5" if name == "random" else None
                st.button(label, on_click=state.edit, args=(editing.preset, name), help=tip)
            with st.popover("Paste or load"):
                _importer()
        noise, length, seed = st.columns([2, 2, 1], gap="medium")
        with noise:
            controls.steps(
                "snr_db", "Noise, as SNR", SNRS_DB, lambda db: "none" if db is None else f"{db:g} dB"
            )
        with length:
            lengths = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, float(limits.MAX_EXCERPT_SECONDS))
            controls.steps("seconds", "Length", lengths, "{:g} s".format)
        with seed:
            controls.bound(st.number_input, "seed", "Seed", 0, 2**31 - 1)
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


def _importer() -> None:
    def take(key: str) -> None:
        if content := st.session_state[key]:
            try:
                matrix = parse_matrix(content if isinstance(content, str) else content.getvalue())
                state.load(state.settings().changed(**editing.with_matrix(state.settings(), matrix)))
            except InputError as error:
                state.refuse("import", error)

    st.text_area(
        "Cells from a spreadsheet, or MATLAB or NumPy",
        placeholder="[1 0.5 0; 0 0.5 1]",
        key="pasted",
        on_change=take,
        args=("pasted",),
    )
    st.button("Use this matrix", on_click=take, args=("pasted",))
    st.file_uploader(
        "Or a CSV or text file", key="loaded", on_change=take, args=("loaded",), max_upload_size=1
    )
    controls.problem("import")

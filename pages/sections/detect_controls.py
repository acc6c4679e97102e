"""The Detect page's controls and its table of matrices."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.ui import controls, state, view
from pages.ui.text import signed, swatch, table
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.signals.directions import angles, unit_columns
from ubss_core.studio import editing, stages

EPSILONS = (*(round(step * 10.0**power, 6) for power in range(-4, 0) for step in (1, 1.5, 2, 3, 5, 7)), 1.0)
EPSILON_LABEL = "ε, the largest imaginary part that passes"
LOUDEST = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0)
TOO_SMALL = "too small"  # the place of the slider's refusal, which the page shows at full width


def epsilon_slider() -> None:
    """A logarithmic slider that refuses an ε which picks too little, and stays where it was."""
    controls.steps("epsilon", EPSILON_LABEL, EPSILONS, "{:g}".format, _try_epsilon)


def _try_epsilon(epsilon: float) -> None:
    tried = editing.applied(state.settings(), {"epsilon": epsilon})
    try:
        stages.estimate_matrix(tried, state.uploads())
    except InputError as error:
        if error.field == "epsilon" and tried.epsilon < state.settings().epsilon:
            return state.refuse(TOO_SMALL, error)
    return state.load(tried)


def energy_threshold() -> None:
    tip = "Only the loudest points are tested. Quiet ones are mostly noise, but a quiet source needs them."
    controls.steps("loudest", "Energy threshold", LOUDEST, lambda share: f"top {share:.0%}", help=tip)


def chosen_axes(n_channels: int) -> list[int]:
    """The channels to plot: all of two or three, else the visitor's three."""
    if n_channels <= 3:
        return list(range(n_channels))
    label = "Channel {}".format
    chosen = view.several(
        "axes", "Axes", range(1, n_channels + 1), [1, 2, 3], format_func=label, max_selections=3
    )
    spare = [channel for channel in range(1, n_channels + 1) if channel not in chosen]
    return [channel - 1 for channel in [*chosen, *spare][:3]]


def matrices(names: Sequence[str], estimate: Array, truth: Array | None) -> None:
    """Â beside A, with a row for each source so that it stays narrow."""
    heads = ["Source", "Column of Â"]
    columns = [[swatch(i, name) for i, name in enumerate(names)], _vectors(estimate)]
    if truth is not None:
        heads += ["Column of A, never seen", "Apart"]
        columns += [_vectors(unit_columns(truth)), [f"{d:.2f}°" for d in angles(truth, estimate).diagonal()]]
    st.markdown(table(heads, zip(*columns, strict=True)))


def _vectors(matrix: Array) -> list[str]:
    return [" ".join(signed(entry, "+.4f") for entry in column) for column in np.round(matrix.T, 4) + 0]

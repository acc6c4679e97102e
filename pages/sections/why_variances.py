"""Why the wiener methods win: one variance a source, against one a TF point."""

import numpy as np
import streamlit as st

from pages.ui.plot import plot
from pages.ui.text import for_plot
from pages.ui.tracks import estimates
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.spectrogram import loudest_bin
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings


def show(settings: Settings, outcome: Outcome, index: int) -> None:
    if settings.domain == "time":
        return
    st.header("A variance for each moment beats one for the whole source", anchor=False)
    words, picture = st.columns([2, 3], gap="large")
    words.markdown(
        "`ggd-mmse` knows how loud a source is **on average**, and judges each time-frequency point alone. "
        "But a sound is loud along its harmonics and all but silent between them. `wiener-nmf` and "
        "`wiener-net` take the same posterior mean with a variance *v* **for every point**, inferred from "
        "its neighbours, so a source is given what it is likely to hold just then:"
    )
    words.latex(
        r"\hat{\mathbf{s}} = \mathrm{diag}(v)\,\mathbf{A}^T"
        r"\big(\mathbf{A}\,\mathrm{diag}(v)\,\mathbf{A}^T\big)^{-1}\mathbf{x}"
    )
    hertz, times, levels, overall = loudest_bin(estimates(outcome)[index], outcome.scene.sample_rate)
    flat = {
        "name": "One variance for the source",
        "mode": "lines",
        "line": {"color": NEUTRAL, "dash": "dash"},
    }
    traces = [
        {"x": times, "y": levels, "name": "Its power at each point", "line": {"color": COLOURS[index]}},
        {"x": times[[0, -1]], "y": np.full(2, overall)} | flat,
    ]
    layout = {
        "title": {"text": f"{for_plot(outcome.names[index])} at {hertz:.0f} Hz"},
        "xaxis": {"ticksuffix": " s", "zeroline": False},
        "yaxis": {"ticksuffix": " dB", "zeroline": False},
    }
    with picture:
        plot({"data": traces, "layout": layout}, "variances", height=260)

"""Why the wiener methods win: one variance a source, against one a TF point."""

import streamlit as st

from pages.ui.plot import plot
from ubss_core.plots.separate import variances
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
    with picture:
        figure = variances(outcome.sources[index], outcome.scene.sample_rate, outcome.names[index], index)
        plot(figure, "variances", height=260)

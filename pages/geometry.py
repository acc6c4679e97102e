"""Geometry: three sources, two channels, and the line of everything that explains one sample."""

import numpy as np
import streamlit as st

from pages.ui import frame, view
from pages.ui.plot import plot
from pages.ui.text import signed
from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd
from ubss_core.plots import geometry as figures
from ubss_core.plots.views import geometry
from ubss_core.scenes.matrices import table_1
from ubss_core.studio.cache import remember

BETAS = (-0.9, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
SHAPES = {-0.9: "nearly uniform", 0.0: "Gaussian", 1.0: "Laplace", 4.0: "very sparse"}
VARIANCES = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)
FIRST_SAMPLE = 19

frame.header("Separating is choosing a point on a line", scene=False)
st.markdown(
    "Two channels fix two of three sources' values. Every point of the line $s = A^+x + Vz$ gives the same "
    "mixtures, so only a belief about the sources can choose $z$."
)


def shape(beta: float) -> str:
    return signed(beta, "g") + (f" ({SHAPES[beta]})" if beta in SHAPES else "")


def bracketed(values: Array) -> str:
    """LaTeX for a matrix, or for a vector as a column."""
    rows = np.round(values.reshape(len(values), -1), 2) + 0  # adding 0 turns −0 into 0
    body = r" \\ ".join(" & ".join(f"{entry:.2f}" for entry in row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


left, middle, right = st.columns(3, gap="medium")
with left:
    beta = view.choice(st.select_slider, "shape", "Shape β of the sources", BETAS, 2.0, shape)
with middle:
    variance = view.choice(
        st.select_slider, "variance", "Variance σ² of source 3", VARIANCES, 1.0, "{:g}".format
    )
with right:
    sample = view.slider("sample", "Sample", 1, 100, FIRST_SAMPLE)

variances = [1.0, 1.0, variance]
matrix = table_1(3)
trials = remember(("geometry", beta, variance), lambda: geometry.draw_trials(matrix, Ggd.of(beta, variances)))
line, sirs = geometry.line_of(trials, sample - 1), trials.sirs
printed = {
    "x": matrix @ line.origin,
    "A": matrix,
    "A^+x": line.origin,
    "V": line.direction,
    r"\text{true } s": line.at([line.truth]),
}
with st.container(
    horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", key="printed"
):
    for symbol, values in printed.items():
        st.markdown(f"${symbol} = {bracketed(values)}$", width="content")
space, curve = st.columns(2)
with space:
    plot(figures.source_space(line), "source-space", height=370)
with curve:
    plot(figures.posterior(line), "posterior", height=370)

if beta < 0:
    claim = "l1 fails on sub-Gaussian sources"
    reason = (
        "The level surface is a rounded box, and the posterior is a plateau. l1 always goes to where one "
        "source is exactly zero, which these sources seldom are."
    )
elif beta == 0:
    claim = "For Gaussian sources the mode is the mean"
    reason = (
        "The level surface is an ellipsoid and the posterior is a bell. At equal variances both answers are "
        "$A^+x$. Change σ², and they leave it together."
    )
else:
    claim = "The mean beats the mode"
    reason = (
        "The mode bets everything on the highest point, wherever the rest of the probability lies. The "
        "mean weighs all of it: it is never exact, and has the least squared error."
    )
st.header(claim, anchor=False)
words, bars = st.columns(2, gap="medium")
words.markdown(
    f"{reason}\n\nShrink the surface until it just touches the line: that point is the mode, the minimum Lp "
    "norm. The mode and the mean are told the true β and σ². No answer sees the true $s$."
)
words.caption(
    f"The bars are over {geometry.SAMPLES:,} samples drawn from this prior and mixed at 45°, 90° and 135°. "
    "Sources 1 and 2 have σ² = 1."
)
with bars:
    plot(figures.scores(sirs), "answers", height=220)
frame.show_code(f"""from ubss_core.nullspace.ggd import Ggd
from ubss_core.scenes.matrices import table_1
from ubss_core.plots.views import geometry

trials = geometry.draw_trials(table_1(3), Ggd.of({beta}, {variances}))
print(trials.sirs)
print(geometry.line_of(trials, {sample - 1}).answers)""")

"""Learn: EM finds each source's generalized Gaussian."""

import streamlit as st

from pages.sections import learn_2006, learn_2009
from pages.ui import frame, view

PAPERS = {"2009: β and σ² by EM": learn_2009, "2006: exponents": learn_2006}

settings = frame.header("The mixtures reveal each source's shape and size")
paper = view.choice(
    st.segmented_control,
    "paper",
    "Paper",
    list(PAPERS),
    next(iter(PAPERS)),
    required=True,
    label_visibility="collapsed",
)
PAPERS[paper].show(settings)

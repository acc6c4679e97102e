"""Learn: how each family of methods finds out about the sources, step by step."""

import streamlit as st

from pages.sections import learn_2006, learn_2009, learn_clustering, learn_ica, learn_network
from pages.ui import frame, state, view
from ubss_core.spatial.panned import Panned
from ubss_core.studio.visit import CLUSTERING, EM_2009, ICA

SECTIONS = {
    CLUSTERING: learn_clustering,
    EM_2009: learn_2009,
    "2006: exponents": learn_2006,
    "The network's stages": learn_network,
    ICA: learn_ica,
}

settings = state.settings()
from_microphones = settings.kind == "room" or settings.model != Panned.kind
offered = [name for name in SECTIONS if from_microphones or name != CLUSTERING]
first = ICA if settings.method == "fastica" else offered[0]
frame.header(SECTIONS[view.chosen("paper", offered, first)].TITLE)
chosen = view.choice(
    st.segmented_control, "paper", "Method", offered, first, required=True, label_visibility="collapsed"
)
with st.container(key=f"learn-{list(SECTIONS).index(chosen)}"):
    SECTIONS[chosen].show(settings)

"""What the channels leave open, in a pan-pot mix and in a room."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ubss_core.scenes.scene import Scene


def show(scene: Scene) -> DeltaGenerator:
    """Returns the place beside the words."""
    claim = (
        "In a room, the answer is each source's image"
        if scene.room
        else "The channels fix everything but the nullspace"
    )
    st.header(claim, anchor=False)
    words, beside = st.columns([2, 3], gap="large")
    if scene.room:
        words.latex(r"\hat{\mathbf{c}}_i = v_i R_i \Big(\sum_k v_k R_k\Big)^{-1} \mathbf{x}")
        words.markdown(
            "An **image** is what the microphones would have recorded of one source alone, echoes included. "
            "`cacgmm` and `room-net` share out each point by how loud a source is there, *v*, and how it "
            "reaches the microphones at that frequency, *R*."
        )
        return beside
    words.latex(r"\mathbf{s} = \mathbf{A}^{+}\mathbf{x} + \mathbf{V}\mathbf{z}")
    words.markdown(
        "The channels fix the first term. Any **z** gives the same channels, so a method must guess it: "
        "`pinv` takes zero, `l1` the sparsest, and `ggd-mmse` the average under the learned densities."
    )
    words.page_link("pages/geometry.py", label="See it in three dimensions", icon=":material/deployed_code:")
    return beside

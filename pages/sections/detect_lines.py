"""Detect for a pan-pot mix: find the points where one source sounds alone, and read the matrix from them."""

import numpy as np
import streamlit as st

from pages.sections import detect_controls
from pages.ui import controls, frame, state
from pages.ui.plot import play_button, plot
from pages.ui.text import for_markdown, swatch
from ubss_core import metrics
from ubss_core.base.errors import InputError
from ubss_core.nullspace.paper_2009 import DETECTING
from ubss_core.plots import detect as figures
from ubss_core.plots.views import detection as views
from ubss_core.scenes.runs import source_names
from ubss_core.scenes.settings import Settings
from ubss_core.separation import doubts
from ubss_core.studio import detection, snippets, stages


def show(settings: Settings) -> None:
    scene, uploads, epsilon = frame.scene(settings), state.uploads(), settings.epsilon
    truth, found, tester = scene.mixing, detection.detect(settings, uploads), views.tester(settings)

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        with st.container(width=380):
            detect_controls.epsilon_slider()
        play = st.container(width="content")
        with st.container(width=170):
            detect_controls.energy_threshold()
        with st.container(width=170):
            controls.window_length()
        with st.popover("More", icon=":material/tune:"):
            controls.mixing_method()
            controls.overlaps()
            axes = detect_controls.chosen_axes(len(scene.mixtures))
            controls.domain()
            controls.window_shape()
    with play:
        play_button("detect-picked", "Sweep ε", *figures.collapse(found, axes))

    estimate, matrix, refusal = None, None, state.refusal(detect_controls.TOO_SMALL)
    try:
        with frame.working("Estimating the matrix…") as progress:
            estimate = stages.estimate_matrix(settings, uploads, progress)
        matrix = estimate.mixing if truth is None else metrics.align_mixing(truth, estimate.mixing)
    except InputError as failure:
        if failure.field != "epsilon":
            raise
        refusal = str(failure)
    at_slider = st.empty()
    if refusal:
        at_slider.error(for_markdown(refusal))

    error = None if truth is None or matrix is None else metrics.mixing_error(truth, matrix)
    names = source_names(scene, 0 if matrix is None else matrix.shape[1])
    everything, picked, figures_beside = st.columns([5, 5, 2.8])
    with everything:
        plot(figures.cloud(found, np.inf, axes, None, None), "detect-all", height=400, camera="detect")
    with picked:
        plot(figures.cloud(found, epsilon, axes, truth, matrix), "detect-picked", height=400, camera="detect")
    with figures_beside:
        if (share := found.share_alone(epsilon)) is not None:
            tip = (
                f"One source has {views.ALONE:.0%} of the energy. Before the test: {found.share_alone():.0%}."
            )
            st.metric("Truly one source", f"{share:.0%}", help=tip)
        if error is not None:
            st.metric(
                "Matrix error",
                f"{error:.1e}",
                help=r"$\varepsilon_A$: the mean squared distance of unit columns (eq. 31).",
            )
        st.markdown("  \n".join(swatch(i, name) for i, name in enumerate(names)))
    frame.warn(estimate.warnings if estimate else doubts(scene.fit, None))
    legend = (
        "A dot is the real or imaginary part of a sampled point, with its length compressed. "
        f"**Rings** mark the columns that `{settings.mixing_method}` found."
    )
    if truth is not None:
        legend += (
            " **Lines** and colours are the truth, which it never saw; a grey dot holds several sources."
        )
    if settings.mixing_method != tester:
        legend += " That estimator doesn't use ε, so the rings stay still."
    if len(axes) == 3:
        legend += " Drag either picture to turn both."
    st.caption(legend)

    _ratio_test(settings, found, tester)

    st.header("A small ε starves the estimate, and a large one pollutes it", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        plot(figures.yields(found, epsilon), "detect-yield", height=280)
    if matrix is not None:
        st.header("The lines are the matrix's columns", anchor=False)
        detect_controls.matrices(names, matrix, truth)
    frame.footer(snippets.detect(settings), ("learn", "Next: learn what the sources are like"), DETECTING)
    with right:  # last, since it is the slowest
        if truth is None:
            st.markdown(
                "A recording has no true matrix to score against. Choose the ε at which the picked points "
                "make the thinnest lines, with a line for every source that you can hear."
            )
        else:
            with frame.working("Trying other values of ε…") as progress:
                curve = detection.error_curve(settings, uploads, progress)
            own = error if settings.mixing_method == tester else None
            plot(figures.errors(curve, epsilon, own, tester), "detect-errors", height=280)


def _ratio_test(settings: Settings, found: views.Detection, tester: str) -> None:
    st.header("Where one source sounds, the channels' ratio is real", anchor=False)
    words, where = st.columns([2, 3], gap="large")
    words.markdown(
        "A source alone reaches every channel in the same phase, so dividing one channel by another leaves "
        "only the column's real entries. A second source adds an imaginary part. The test keeps a point when"
    )
    below = "X_1" if tester == "ssd-ratio" else r"X_{\text{strongest}}"
    words.latex(rf"\left\| \operatorname{{Im}} \frac{{\mathbf{{X}}}}{{{below}}} \right\| < \varepsilon")
    with where:
        if settings.domain == "stft":
            plot(figures.plane(found, settings.epsilon), "detect-plane", height=280)
        else:
            st.markdown(
                "In the time domain, each sample and the next stand in for the real and imaginary parts."
            )

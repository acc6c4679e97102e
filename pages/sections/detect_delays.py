"""Detect for microphones: why the lines vanish, and three ways to find the sources again."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.sections import detect_controls, room_editor
from pages.ui import controls, frame, state, view
from pages.ui.plot import plot
from pages.ui.text import signed, swatch, table
from ubss_core.plots import delays as figures
from ubss_core.plots.detect import cloud
from ubss_core.plots.rooms import floor_plan
from ubss_core.plots.views.delays import PairView
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.runs import source_names, working_matrix
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.suiting import under_delays
from ubss_core.spatial.delayed import Delayed
from ubss_core.studio import detection, snippets, stages


def show(shared: Settings) -> None:
    settings = under_delays(shared)
    scene, uploads = frame.scene(settings), state.uploads()
    _clouds(settings, scene)

    with frame.working("Finding the delays…") as progress:
        estimate = stages.estimate_matrix(settings, uploads, progress)
    found: Delayed = working_matrix(scene, estimate)
    truth = scene.room.direct_sound() if scene.room else None
    names = source_names(scene, found.shape[1])
    st.header("Against frequency, each source is a line again", anchor=False)
    pair = detection.pair_view(settings, _other_channel(len(scene.mixtures)), len(names), uploads)
    _phases(pair, found if truth is None else truth, names, truth is not None)
    _histogram(pair, truth, names)

    st.header("At an onset, the direct sound votes before any echo", anchor=False)
    ballot, beside = st.columns([3, 2], gap="large")
    with ballot:
        plot(figures.votes(pair, found, truth, names), "detect-votes", height=320)
    with beside:
        if scene.room:
            plot(floor_plan(scene.room, names, found), "detect-plan", height=320)
    frame.warn(estimate.warnings)
    legend = (
        f"Each onset votes for the delay that its phases agree on. **Rings** are what `{estimate.method}` "
        "took."
    )
    if scene.room:
        legend += (
            " **Dotted** lines and the numbered sources are the truth, which it never saw. Microphones in "
            "one line can't tell front from back, so a delay points both ways."
        )
    st.caption(legend)
    with st.container() if scene.room else beside:
        _table(pair.channel, found, truth, names)
    frame.footer(snippets.detect(settings), ("learn", "Next: cluster each frequency, from these delays"))


def _clouds(settings: Settings, scene: Scene) -> None:
    """The 2009 paper's Fig. 8."""
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if scene.room:
            with st.container(width=280):
                room_editor.spacing_slider()
            with st.container(width=220):
                room_editor.reverberation_slider()
        with st.container(width=280):
            controls.steps("epsilon", detect_controls.EPSILON_LABEL, detect_controls.EPSILONS, "{:g}".format)
        if scene.room:
            with st.container(width="content"):
                room_editor.directional_switch()
        controls.count()
    points, epsilon = detection.detect(settings, state.uploads()), settings.epsilon
    axes = list(range(min(len(scene.mixtures), 3)))
    lines = scene.room.direct_sound().gains if scene.room else None
    everything, picked, beside = st.columns([5, 5, 3.4])
    with everything:
        plot(cloud(points, np.inf, axes, lines, None), "detect-all", height=380, camera="detect")
    with picked:
        plot(cloud(points, epsilon, axes, lines, None), "detect-picked", height=380, camera="detect")
    with beside:
        if (share := points.share_alone(epsilon)) is not None:
            st.metric(
                "Picked, and truly one source",
                f"{share:.0%}",
                help=f"Before the test: {points.share_alone():.0%}.",
            )
        st.markdown(
            "A delay turns the phase, so a lone source's ratio is no longer real, and its line opens into an "
            "ellipse. The test then picks whatever happens to be in phase."
        )
        if scene.room:
            crossed = LAYOUTS["crossed"].room(len(scene.names))
            st.button(
                "Start with crossed microphones",
                on_click=state.update,
                kwargs={"room": crossed},
                help="Together and with no echoes, they make a pan-pot mix. Then move them apart.",
                disabled=scene.room == crossed,
            )
    if scene.room:
        st.caption(
            "**Lines** are where each source would lie with no delay; a grey dot holds several sources. "
            + " ".join(swatch(i, name) for i, name in enumerate(scene.names))
        )


def _other_channel(n_channels: int) -> int:
    if n_channels == 2:
        return 1
    others = range(2, n_channels + 1)
    return view.choice(st.segmented_control, "pair", "Channel 1 against", others, 2, required=True) - 1


def _phases(pair: PairView, lines: Delayed, names: Sequence[str], is_truth: bool) -> None:
    st.markdown(
        r"A delay of $\tau$ makes a lag of $360° \times f \tau$: a line whose slope is the delay. Past 180° "
        "it wraps, and where two lines cross, those sources look alike. That is **spatial aliasing**. Echoes "
        "scatter the points, except at onsets, where they have yet to arrive."
    )
    for column, onsets_only in zip(st.columns(2, gap="large"), (False, True), strict=True):
        with column:
            figure = figures.phases(pair, lines, names, onsets_only=onsets_only)
            plot(figure, "detect-onset-phases" if onsets_only else "detect-phases", height=320)
    st.caption(
        f"**Dotted** lines are the {'true delays, never seen' if is_truth else 'delays that were found'}."
    )


def _histogram(pair: PairView, truth: Delayed | None, names: Sequence[str]) -> None:
    st.header("DUET finds each source as a peak of level and delay", anchor=False)
    words, picture = st.columns([2, 3], gap="large", vertical_alignment="center")
    words.latex(r"\frac{X_2}{X_1} = a\,e^{-i\omega\tau}")
    words.markdown(
        "Where one source sounds alone, the channels' ratio gives its level $a$ and its delay $\\tau$. Every "
        "point votes for each delay that its phase allows, and only the true one wins at all frequencies. "
        "Echoes vote too, so the peaks melt as the room gets livelier."
    )
    words.caption("**Rings** are DUET's peaks." + ("" if truth is None else " **Crosses** are the truth."))
    with picture:
        plot(figures.histogram(pair, truth, names), "detect-duet", height=320)


def _table(channel: int, found: Delayed, truth: Delayed | None, names: Sequence[str]) -> None:
    models = {"Found delay": found} | ({} if truth is None else {"True, never seen": truth})
    columns = [
        [f"{signed(1000 * delay, '+.3f')} ms" for delay in model.delays[channel] - model.delays[0]]
        for model in models.values()
    ]
    st.markdown(
        table(
            ["Source", *models], zip((swatch(i, name) for i, name in enumerate(names)), *columns, strict=True)
        )
    )

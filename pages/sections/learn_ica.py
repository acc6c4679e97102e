"""The determined case: whitening, then the rotation."""

import streamlit as st

from pages.sections import stepping
from pages.ui import frame, state, view
from pages.ui.plot import plot
from ubss_core.plots import whitening as figures
from ubss_core.scenes import resizing
from ubss_core.scenes.arguments import scene_key
from ubss_core.scenes.settings import Settings
from ubss_core.studio import learning, snippets, stages
from ubss_core.studio.cache import remember
from ubss_core.studio.visit import Shown

TITLE = "ICA whitens the channels, then turns them"
TWO_BY_TWO = [[1, 0.1], [1, 0.8]]  # it takes both a clear stretch and a clear turn


def show(shared: Settings) -> None:
    settings = shared.changed(method="fastica")
    state.declare(Shown(settings))
    scene = stages.scene_in_step(settings, state.uploads())
    unmixing = learning.unmixing(settings, state.uploads())
    _advice(settings, len(scene.mixtures))
    control, button, score = st.columns([3, 1, 1], gap="large", vertical_alignment="center")
    best = round(unmixing.best_degrees)
    with control:
        degrees = view.slider("turn", "Turn by", 0, int(unmixing.degrees[-1]), best, format="%d°")
    button.button("FastICA's angle", on_click=state.look, args=({"turn": ()},), disabled=degrees == best)
    exact = unmixing.best_degrees if degrees == best else degrees
    identity = (scene_key(settings), settings.model, settings.count, exact)
    step = remember(("turned", identity), lambda: unmixing.step(scene, exact))
    stepping.show_score(score, step, scene)

    drawn = [*figures.steps(unmixing, exact, scene.mixing, scene.names), figures.negentropy(unmixing, exact)]
    for number, (column, figure) in enumerate(zip(st.columns(4), drawn, strict=True)):
        with column:
            plot(figure, f"ica-{number}", height=260)
    stepping.listen(step, scene, "learn-ica", identity)
    st.markdown(
        "**Whitening** stretches the cloud until it is equally wide in all directions. If each source has a "
        "channel, their lines are then at right angles, and only a **rotation** is left to find. A blend is "
        "more Gaussian than its parts, so ICA turns until the outputs are least Gaussian, and each line lies "
        "on an axis."
    )
    st.caption(
        "A dot is one sample, in the first two channels or outputs."
        + (" **Lines** are the true columns, never seen." if scene.mixing is not None else "")
    )
    frame.footer(snippets.separate(settings))


def _advice(settings: Settings, n_channels: int) -> None:
    """In a slot that is always there, so that the plots aren't remounted."""
    words, slot = "", st.empty()
    if settings.room or settings.model != "panned":
        words = "Delays differ at every frequency, so no one rotation fits. `auxiva` finds one for each bin."
    elif (settings.count or 0) > n_channels:
        words = (
            f"No rotation puts {settings.count} lines on {n_channels} axes: ICA needs a channel for each "
            "source."
        )
    if words:
        two = resizing.with_source_count(settings, 2) | {
            "matrix": TWO_BY_TWO,
            "room": None,
            "recording": None,
        }
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.markdown(words, width="content")
            st.button("Mix two sources into two channels", on_click=state.update, kwargs=two)

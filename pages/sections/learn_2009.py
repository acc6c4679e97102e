"""The 2009 paper's EM: initial values, learning curves (Fig. 6), fitted densities and shapes (Fig. 4)."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st

from pages.ui import controls, frame, state, view
from pages.ui.grid import number_grid
from pages.ui.live_plot import LivePlot
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.text import decibels, swatch
from pages.ui.tracks import source_tracks
from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import MAX_BETA, Ggd
from ubss_core.nullspace.paper_2009 import LEARNING
from ubss_core.plots import learn as figures
from ubss_core.plots.views.learning import marginals as marginals_of
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.runs import Outcome, source_names
from ubss_core.scenes.settings import Settings
from ubss_core.separators.ggd_mmse import Learned
from ubss_core.studio import learning, snippets, stages
from ubss_core.studio.cache import remember
from ubss_core.studio.editing import NO_START
from ubss_core.studio.visit import FAR_START, USUAL_START, Shown

TITLE = "The mixtures reveal each source's shape and size"
SLOW_RUN_SECONDS = 3  # "Run EM" is paced to last this long, so that a class can follow it
REDRAW_SECONDS = 0.15
FEWEST_PACED_STEPS = 8  # or each step of a short run would stand still for seconds
NAMED_STARTS = {
    FAR_START: ("Far start", "Gaussian sources of unequal loudness, so that EM has something to learn."),
    USUAL_START: (
        "Usual start",
        "Peaked sources of equal loudness, as on the other pages. For audio, nearly right.",
    ),
}


def show(shared: Settings) -> None:
    settings = shared.changed(method="ggd-mmse", per_band=False)
    start = _start_of(shared)
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.markdown(
            "Each round guesses the sources from the current densities, then refits the densities to that "
            "guess. **β** is how peaked a source is, and **σ²** how loud. Start them anywhere:"
        )
        editor = st.container()
        with st.container(horizontal=True, gap="xsmall"):
            # Unlike other buttons, this one is meant to give way to the next click.
            slowly = st.button("Run EM", type="primary", icon=":material/play_arrow:")
            buttons = st.container(horizontal=True, gap="xsmall", width="content")
        controls.steps("n_iter", "Iterations", (0, 1, 2, 3, 5, 8, 12, 20, 30, 50), str, _set_iterations)
        controls.true_matrix()
    if start == FAR_START:
        with frame.working("Estimating the matrix…") as progress:
            settings = learning.from_far(settings, state.uploads(), progress)
    step = view.number("step", 0, settings.n_iter, settings.n_iter)
    state.declare(Shown(settings.changed(n_iter=step)))
    with right:
        outcome = _run_and_draw(settings, slowly)
    learned: Learned = outcome.separation.model
    with editor:
        headings = [swatch(i, name) for i, name in enumerate(outcome.names)]
        number_grid(
            "start", np.array([learned.beta[0], learned.variance[0]]), ["β", "σ²"], headings, _start_from
        )
    for name, (label, tip) in NAMED_STARTS.items():
        buttons.button(label, on_click=_start_at, args=(name,), help=tip, disabled=name == start)
    buttons.button("Random start", on_click=_start_randomly, args=(learned.at(),))
    frame.warn(outcome.warnings)

    st.header("As the densities fit, the sources come apart", anchor=False)
    _step(settings, outcome)
    _shapes()
    frame.footer(snippets.learn(settings), ("separate", "Next: use the densities to separate"), LEARNING)


def _start_of(settings: Settings) -> str | None:
    """One of `NAMED_STARTS`, or None if the settings have initial values."""
    if settings.beta_init or settings.variance_init:
        return None
    return view.chosen("start", NAMED_STARTS, FAR_START)


def _run_and_draw(settings: Settings, slowly: bool) -> Outcome:
    chart, scene = LivePlot("em-curves", 390), frame.scene(settings)

    def draw(learned: Learned) -> None:
        truth = learning.true_marginals(settings, state.uploads(), learned.unit)
        names = source_names(scene, learned.beta.shape[1])
        chart.draw(figures.curves(learned, truth.fitted if truth else None, names, settings.n_iter))

    outcome = _run_slowly(settings, draw) if slowly else _run(settings, draw)
    draw(outcome.separation.model)
    at_bound = outcome.separation.model.beta[-1].max() > 0.999 * MAX_BETA
    note = f"β = {MAX_BETA:g} is the bound, not an estimate: exact zeros push β up without end."
    st.caption(note if at_bound else "")
    return outcome


def _run(settings: Settings, draw: Callable[[Learned], None]) -> Outcome:
    """EM runs in another thread, which can't draw. So this one draws the latest step as it waits."""
    steps: list[Learned] = []
    due = time.monotonic() + REDRAW_SECONDS

    with frame.working("Running EM…") as show_progress:

        def progress(done: float) -> None:
            nonlocal due
            show_progress(done)
            if steps and time.monotonic() > due:
                draw(steps[-1])
                steps.clear()
                due = time.monotonic() + REDRAW_SECONDS

        return stages.run(settings, state.uploads(), progress, on_iteration=steps.append)


def _run_slowly(settings: Settings, draw: Callable[[Learned], None]) -> Outcome:
    """It mostly sleeps, so it needs no turn in a queue."""

    def draw_and_pause(learned: Learned) -> None:
        draw(learned)
        time.sleep(SLOW_RUN_SECONDS / max(settings.n_iter, FEWEST_PACED_STEPS))

    with frame.working("Running EM…") as progress:
        return stages.run_afresh(settings, state.uploads(), progress, on_iteration=draw_and_pause)


def _step(settings: Settings, outcome: Outcome) -> None:
    learned: Learned = outcome.separation.model
    last, rate = settings.n_iter, outcome.scene.sample_rate
    slider, score = st.columns([4, 1], gap="large", vertical_alignment="center")
    with slider:  # Streamlit's slider needs two ends
        step = min(view.slider("step", "After iteration", 0, max(last, 1), last, disabled=not last), last)
    frozen = settings if step == last else learning.frozen_at(settings, learned.at(step))
    then = frame.outcome(frozen)
    if then.scores:
        score.metric(f"{then.scene.measure} at this step", decibels(then.scores.sir))
    truth = learning.true_marginals(settings, state.uploads(), learned.unit)
    marginals = truth or remember(
        ("estimated marginals", run_key(settings)),
        lambda: marginals_of(settings, outcome.separation.sources, rate, learned.unit),
    )
    plot(figures.densities(marginals, learned.at(step), outcome.names), "densities", height=250)
    whose = "true" if truth else "estimated"
    st.caption(f"Bars: each {whose} source's histogram, on a log scale. Lines: the densities at this step.")
    player(source_tracks(then), rate, "learn", identity=run_key(frozen), spectrograms=False)


def _shapes() -> None:
    st.header("One number, β, runs from flat to spiky", anchor=False)
    picture, words = st.columns([3, 2], gap="large", vertical_alignment="center")
    with words:
        st.latex(
            r"p(s)=\frac{\nu(\beta)}{\sigma}\exp\!\Big(-c(\beta)\,\Big|\frac{s}{\sigma}\Big|^{2/(1+\beta)}\Big)"
        )
        st.markdown(
            "All these densities have σ² = 1 (eq. 11 and Fig. 4). A large β means mostly near-silence with "
            "rare large values, which is what the spectrum of a voice looks like."
        )
        beta = view.slider("try-beta", "Try a β", -0.95, 10.0, 2.0, step=0.05)
    with picture:
        plot(figures.shapes(beta), "shapes", height=300)


def _set_iterations(count: int) -> None:
    state.go_to(replace(state.visit(), settings=state.settings().changed(n_iter=count)).viewing({"step": ()}))


def _start_at(name: str) -> None:
    state.go_to(
        replace(state.visit(), settings=state.settings().changed(**NO_START)).viewing({"start": (name,)})
    )


def _start_from(values: Array) -> None:
    state.load(state.settings().changed(beta_init=values[0], variance_init=values[1]))


def _start_randomly(fitted: Ggd) -> None:
    start = learning.random_start(
        np.full_like(fitted.variance, fitted.variance.mean()), np.random.default_rng()
    )
    _start_from(np.array([start.beta, start.variance]))

"""Explore: vary one or two settings of the scene, and hear any point of the result."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.sections import sweep_form, sweeping
from pages.ui import frame, state, view
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.text import decibels, for_markdown
from pages.ui.tracks import channel_tracks, source_tracks
from ubss_core.base.errors import InputError
from ubss_core.experiments.base import Row
from ubss_core.experiments.sweeps import Sweep
from ubss_core.files.tables import as_csv
from ubss_core.plots import sweeps as figures
from ubss_core.scenes.arguments import run_key, uses_true_matrix
from ubss_core.scenes.axes import AXES, ESTIMATOR, written
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import gather
from ubss_core.studio.sweep_snippet import sweep_snippet
from ubss_core.studio.visit import Shown, Visit

REDRAW_SECONDS = 0.5


def pick(plan: Sweep, clicked: dict[str, Any]) -> None:
    if point := clicked.get("customdata"):
        state.look({"point": (in_link(plan, point),)})


def in_link(plan: Sweep, point: Row) -> str:
    places = (f"{name}:{point[name] if name == ESTIMATOR else float(point[name])}" for name in plan.names)
    return ",".join([point["method"], *places])


def picked_point(plan: Sweep) -> Row | None:
    """The first seed's run at the point that was clicked, while the plan has that point."""
    wanted = view.stored("point")
    return next((point for point in plan.points if in_link(plan, point) == wanted), None)


def failures(table: pd.DataFrame) -> list[str]:
    errors = table["error"][table["error"] != ""]
    if errors.empty:
        return []
    commonest = errors.value_counts().index[0]
    return [f"{len(errors)} of {len(table)} runs failed; the CSV has each reason. The commonest: {commonest}"]


def given(plan: Sweep) -> str:
    """What the methods are given, as the end of a sentence."""
    model = "delays" if plan.settings.model == "delayed" else "matrix"
    if ESTIMATOR in plan.names:
        return ""
    if uses_true_matrix(plan.settings):
        return f", with the true {model}"
    return f", with the {model} from `{plan.settings.mixing_method}`"


def results(sweep: sweeping.Sweeping, was_busy: bool, visit_before: Visit) -> None:
    sweep.watch()
    if state.visit() != visit_before or sweep.busy != was_busy:
        st.rerun()  # the rest of the page, and whether this part redraws itself, have changed
    plan, rows = sweep.plan, list(sweep.rows.values())
    table = plan.table(rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        measure, measures = plan.score, [name for name in figures.MEASURES if name in table]
        if len(measures) > 1:
            shown: dict[str, Any] = {
                "format_func": figures.MEASURES.get,
                "horizontal": True,
                "label_visibility": "collapsed",
            }
            measure = view.choice(st.radio, "measure", "Show", measures, measure, **shown)
        st.progress(sweep.share_done, f"{len(rows)} of {len(sweep.points)} runs")
        if sweep.busy:
            st.button("Stop", icon=":material/stop:", on_click=sweep.stop)
        elif sweep.share_done < 1:
            st.button("Go on", icon=":material/play_arrow:", on_click=sweep.go_on)
        st.download_button(
            "CSV",
            as_csv(table),
            "sweep.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            disabled=sweep.busy,
        )

    if len(plan.vary) == 1:
        drawn = [figures.curves(plan.vary, table, measure)]
    else:
        drawn = [figures.heat_map(plan.vary, table, measure, method) for method in plan.methods]
    for first in range(0, len(drawn), 2):
        for number, column in enumerate(st.columns(min(len(drawn), 2))[: len(drawn) - first], first):
            with column:
                plot(
                    drawn[number],
                    f"sweep-{len(plan.vary)}-{number}",
                    on_pick=lambda clicked: pick(plan, clicked),
                )
    frame.warn([sweep.job.error] if sweep.job.error else failures(table))
    doubted = int((table["warning"] != "").sum())
    st.caption(
        f"**Click a point to hear it.** Means over seeds{given(plan)}."
        + (" Bars are 95% intervals." if len(plan.vary) == 1 and len(plan.seeds) > 1 else "")
        + (f" In {doubted} runs there was a warning; the CSV has it." if doubted else "")
    )


def listen(plan: Sweep, point: Row) -> None:
    settings = plan.settings_at(point)
    state.declare(Shown(settings))
    outcome = frame.outcome(settings)
    assert outcome.scores is not None
    where = for_markdown(", ".join(f"{AXES[name].label} = {written(point[name])}" for name in plan.names))
    with st.container(horizontal=True, vertical_alignment="center"):
        score = decibels(outcome.scores.sir)
        st.markdown(
            f"**`{settings.method}` at {where}**, first seed: {outcome.scene.measure} {score}",
            width="stretch",
        )
        in_use = settings == state.settings()
        st.button("Use these settings on all pages", on_click=state.load, args=(settings,), disabled=in_use)
    tracks = [*source_tracks(outcome, group="Estimates"), *channel_tracks(outcome.scene, "Mixtures")]
    player(tracks, outcome.scene.sample_rate, "explore", identity=run_key(settings), spectrograms=False)
    frame.warn(outcome.warnings)


settings = frame.header("Every setting has a price")
state.declare(Shown(settings))
form, picture = st.columns([1, 3], gap="medium")
if settings.recording:
    picture.info("A recording has no true sources to score against, so this sweeps the opening scene.")
    settings = Settings()
try:
    with form:
        plan = sweep_form.show(settings)
except InputError as error:
    sweeping.drop()
    picture.error(for_markdown(str(error)))
else:
    if plan.settings.kind != settings.kind:
        picture.info("Your scene has a matrix, so this puts up to three of its sources in a room.")
    sweep = sweeping.of(plan, gather(settings.sources, state.uploads()))
    sweep.watch()
    frame.show_code(sweep_snippet(plan))
    with picture:
        st.fragment(results, run_every=REDRAW_SECONDS if sweep.busy else None)(
            sweep, sweep.busy, state.visit()
        )
        if point := picked_point(plan):
            listen(plan, point)

"""Explore: vary one or two settings of the scene, and hear any point of the result."""

from typing import Any

import streamlit as st

from pages.figures import explore as figures
from pages.sections import sweep_form
from pages.sections.sweeping import Sweeping, sweeping
from pages.ui import frame, state
from pages.ui.player import player
from pages.ui.plot import plot
from pages.ui.text import decibels, for_markdown
from pages.ui.tracks import channel_tracks, source_tracks
from ubss_core.base.errors import InputError
from ubss_core.experiments.axes import AXES
from ubss_core.experiments.sweeps import Sweep
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.settings import Settings

REDRAW_SECONDS = 0.5
MESSAGES_SHOWN = 3


def pick(plan: Sweep, base: Settings, point: dict[str, Any]) -> None:
    if at := point.get("customdata"):
        chosen = plan.settings_at(at | {"seed": plan.seeds[0]})
        state.load(chosen)
        where = ", ".join(f"{AXES[name].label} = {at[name]:g}" for name in plan.names)
        st.session_state.update(picked=(chosen, base, where), newly_picked=True)


def results(job: Sweeping, base: Settings, was_busy: bool) -> None:
    job.watch()
    if st.session_state.pop("newly_picked", False) or job.busy != was_busy:
        st.rerun()  # the rest of the page, and whether this part redraws itself, have changed
    plan, rows = job.plan, list(job.rows.values())
    table = plan.table(rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        names = figures.MEASURES
        measure = st.radio(
            "Show", list(names), format_func=names.__getitem__, horizontal=True, label_visibility="collapsed"
        )
        st.progress(job.share_done, f"{len(rows)} of {len(job.points)} runs")
        if job.busy:
            st.button("Stop", icon=":material/stop:", on_click=job.stopped.set)
        elif job.share_done < 1:
            st.button("Go on", icon=":material/play_arrow:", on_click=job.stopped.clear)
        st.download_button(
            "CSV",
            table.to_csv(index=False),
            "sweep.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
            disabled=job.busy,
        )

    if len(plan.vary) == 1:
        drawn = [figures.curves(plan, table, measure)]
    else:
        drawn = [figures.heat_map(plan, table, measure, method) for method in plan.methods]
    for first in range(0, len(drawn), 2):
        for number, column in enumerate(st.columns(min(len(drawn), 2))[: len(drawn) - first], first):
            with column:
                plot(
                    drawn[number],
                    f"sweep-{len(plan.vary)}-{number}",
                    on_pick=lambda point: pick(plan, base, point),
                )
    failures = table["error"][table["error"] != ""].value_counts().head(MESSAGES_SHOWN)
    frame.warn(f"{count} of {len(rows)} runs failed: {message}" for message, count in failures.items())
    matrix = (
        "the true matrix" if plan.settings.true_matrix else f"the matrix from `{plan.settings.mixing_method}`"
    )
    doubted = int((table["warning"] != "").sum())
    st.caption(
        f"**Click a point to load its settings and hear it.** Means over seeds, with {matrix}."
        + (" Bars are 95% intervals." if len(plan.vary) == 1 and len(plan.seeds) > 1 else "")
        + (f" In {doubted} runs the estimator doubted its matrix; the CSV says why." if doubted else "")
    )


def listen(settings: Settings, where: str) -> None:
    outcome = frame.outcome(settings)
    assert outcome.scores is not None
    st.markdown(
        f"**`{settings.method}` at {for_markdown(where)}**, first seed: SIR {decibels(outcome.scores.sir)}"
    )
    tracks = [*source_tracks(outcome, group="Estimates"), *channel_tracks(outcome.scene, "Mixtures")]
    player(tracks, outcome.scene.sample_rate, "explore", identity=run_key(settings), spectrograms=False)
    frame.warn(outcome.warnings)


def code(plan: Sweep) -> str:
    changes = "".join(f"    {k}={v!r},\n" for k, v in plan.settings.model_dump(exclude_defaults=True).items())
    settings = f"ubss.Settings().changed(\n{changes})" if changes else "ubss.Settings()"
    options = f"methods={list(plan.methods)}, seeds={len(plan.seeds)}, shuffle={plan.shuffle}"
    return f"""import ubss_core as ubss

settings = {settings}
vary = {dict(plan.vary)}
table = ubss.sweep(vary, settings, {options})
print(table.pivot_table("sir_db", list(vary), "method"))"""


settings = frame.header("Every setting has a price")
picked, base, where = st.session_state.get("picked", (None, None, ""))
st.session_state.pop("newly_picked", None)
if picked != settings:  # else the sweep stays on the scene that the point was picked from
    base = settings
form, view = st.columns([1, 3], gap="medium")
if base.recording:
    view.info("A recording has no true sources to score against, so this sweeps the opening scene.")
    base = Settings()
try:
    with form:
        plan = sweep_form.show(base)
except InputError as error:
    sweeping(None, {})
    view.error(for_markdown(str(error)))
else:
    job = sweeping(plan, state.uploads())
    assert job is not None
    job.watch()
    with view:
        st.fragment(results, run_every=REDRAW_SECONDS if job.busy else None)(job, base, job.busy)
        if picked == settings:
            listen(settings, where)
    frame.show_code(code(plan))

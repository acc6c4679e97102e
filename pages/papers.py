"""Papers: each claim of both papers beside its recorded verdict, and its experiment rerun live."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.ui import frame, view
from pages.ui.player import Track, player
from pages.ui.plot import plot
from pages.ui.text import for_markdown
from pages.ui.watching import watch
from ubss_core.base.progress import Progress
from ubss_core.experiments import report
from ubss_core.experiments.base import Reproduction
from ubss_core.experiments.claims import RULES
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.experiments.papers import EXPERIMENTS
from ubss_core.metrics import sir
from ubss_core.plots.colours import COLOURS, method_colour
from ubss_core.plots.figures import height_of
from ubss_core.studio import papers
from ubss_core.studio.jobs import Job

QUICK, FULL, REPORT = "quick", "full", "report"
CACHED_SECONDS = 0.05  # a job whose result is at hand ends within this, and then needs no progress bar

# This visitor's jobs, by their kind and experiment. They go on whatever is clicked meanwhile.
jobs: dict[tuple[str, str], Job[Any]] = st.session_state.setdefault("papers-jobs", {})


def label(name: str) -> str:
    return name.replace("-fig", " Fig. ").replace("-table", " Table ")


def label_and_title(name: str) -> str:
    return f"{label(name)} · {EXPERIMENTS[name].title}"


def start(key: tuple[str, str], work: Callable[[Progress], Any]) -> None:
    if not (key in jobs and jobs[key].running):  # a second click
        jobs[key] = Job(work)
        jobs[key].start(CACHED_SECONDS)


def start_quick_form(name: str) -> None:
    """Only for the experiment on the page, so that leafing through them leaves no queue behind."""
    for key in [key for key in jobs if key[0] == QUICK and key[1] != name]:
        jobs.pop(key).stop()
    if (QUICK, name) not in jobs:
        start((QUICK, name), partial(papers.result_of, name, False))


def follow(key: tuple[str, str], doing: str) -> Any:
    """The job's result, if it has one. Its progress or its error has a slot that is always there."""
    job = jobs.get(key)
    with st.container():
        if job and job.running:
            watch(job, doing)
        elif job and job.error:
            st.error(for_markdown(job.error))
    return job and job.result


def draw(result: Reproduction) -> None:
    figures = result.figures
    for first in range(0, len(figures), 2):
        for number, column in enumerate(st.columns(len(figures[first : first + 2])), first):
            with column:
                key = f"{result.experiment.name}-{number}"
                plot(figures[number], key, height=height_of(figures[number]), legend_beside=True)


def listen(result: Reproduction) -> None:
    experiment, exhibits = result.experiment, result.exhibits
    st.header("Hear the first trial", anchor=False)
    with st.container(horizontal=True, gap="large"):
        condition = next(iter(exhibits))
        if len(exhibits) > 1:
            title = "SNR (dB)" if experiment.varies == "snr_db" else "Set"
            condition = st.radio(title, list(exhibits), format_func=lambda c: str(c).title(), horizontal=True)
        shown = exhibits[condition]
        source = shown.names.index(st.radio("Source", shown.names, horizontal=True))
    truth = shown.sources[source]
    tracks = [Track("Channel 1", shown.mixtures[0]), Track("True source", truth, COLOURS[source])]
    for method, found in shown.estimates.items():
        note = f"{sir(truth, found[source]):.1f} dB"
        tracks.append(
            Track(method, found[source], method_colour(method), note, "Blind estimates, with their SIR")
        )
    assert shown.sample_rate
    player(
        tracks,
        shown.sample_rate,
        "papers-player",
        identity=(experiment.name, condition, source),
        spectrograms=False,
    )


frame.header("Both papers, rerun claim by claim", scene=False)
with st.container(horizontal=True, vertical_alignment="center"):
    names = list(EXPERIMENTS)
    name = view.choice(
        st.selectbox,
        "experiment",
        "Experiment",
        names,
        names[0],
        label_and_title,
        label_visibility="collapsed",
    )
    experiment, full_job = EXPERIMENTS[name], jobs.get((FULL, name))
    st.button(
        f"Run all {experiment.trials} trials",
        type="primary",
        on_click=start,
        args=((FULL, name), partial(papers.result_of, name, True)),
        disabled=bool(full_job and (full_job.running or full_job.result)),
    )
verdicts = st.empty()
start_quick_form(name)
full = follow((FULL, name), f"Running all of {label(name)}")
quick = follow((QUICK, name), f"Running a few trials of {label(name)}")
result: Reproduction | None = full or quick
verdicts.html(f"<style>{report.CLAIMS_STYLE}</style>{report.record_html(experiment, result)}")

with st.container():
    if result:
        draw(result)
notes = experiment.notes(recorded_claims()[name])
st.markdown("\n\n".join(f"**{heading}.** {text}" for heading, text in notes.items()))
with st.container():
    if result and any(shown.sample_rate and shown.estimates for shown in result.exhibits.values()):
        listen(result)

st.header("Take it with you", anchor=False)
with st.container(horizontal=True):
    table = result.table.to_csv(index=False) if result else ""
    st.download_button(
        "This experiment's CSV", table, f"{name}.csv", "text/csv", on_click="ignore", disabled=not result
    )
    in_full = {other: job.result for (kind, other), job in jobs.items() if kind == FULL and job.result}
    st.button(
        "Make a report of all eleven",
        help="In full where you ran them in full, else the quick form.",
        on_click=start,
        args=((REPORT, ""), partial(papers.report_zip, in_full)),
    )
if zipped := follow((REPORT, ""), "Running all eleven"):
    st.download_button("Download the report", zipped, "papers.zip", on_click="ignore", type="primary")
frame.show_code(f"""import ubss_core as ubss

result = ubss.reproduce("{name}", quick={not full})["{name}"]
for claim in result.claims:
    print(claim.verdict, claim.paper, claim.ours, sep=" | ")""")
everything = [claim for claims in recorded_claims().values() for claim in claims]
st.caption(
    f"The recorded verdicts are from `ubss reproduce`, and come with ubss. Of all {len(everything)} claims: "
    f"{report.counted(everything)}. The live verdicts and every figure are computed here. "
    f"{RULES} {report.NO_CURVES}\n\n{report.PAPERS}"
)

"""Papers: each experiment of both papers, run live beside what the paper claims."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from pages.ui import frame
from pages.ui.controls import IN_LINK
from pages.ui.player import Track, player
from pages.ui.plot import plot
from pages.ui.text import for_markdown
from pages.ui.watching import watch
from ubss_core.base.progress import Progress, part_of
from ubss_core.experiments import report
from ubss_core.experiments.base import Reproduction
from ubss_core.experiments.claims import RULES
from ubss_core.experiments.papers import EXPERIMENTS, reproduce
from ubss_core.metrics import sir
from ubss_core.plots.colours import COLOURS, method_colour
from ubss_core.plots.figures import height_of
from ubss_core.studio.cache import remember
from ubss_core.studio.jobs import Job

REPORT = "report"

# This visitor's full runs by experiment, and the report. They go on whatever is clicked meanwhile.
jobs: dict[str, Job[Any]] = st.session_state.setdefault("papers-jobs", {})


def label(name: str) -> str:
    return name.replace("-fig", " Fig. ").replace("-table", " Table ")


def result_of(name: str, full: bool, progress: Progress) -> Reproduction:
    """Every visitor gets the same numbers, so one run serves a whole class."""
    return remember(
        ("paper", name, full),
        lambda: reproduce(name, quick=not full, threads=True, progress=progress)[name],
        progress,
    )


def start(name: str, work: Callable[[Progress], Any]) -> None:
    if not (name in jobs and jobs[name].running):  # a second click
        jobs[name] = Job(work)
        jobs[name].start()


def follow(name: str, doing: str) -> Any:
    """The job's result, if it has one. Its progress or its error has a slot that is always there."""
    job = jobs.get(name)
    with st.container():
        if job and job.running:
            watch(job, doing)
        elif job and job.error:
            st.error(for_markdown(job.error))
    return job and job.result


def archive(in_full: dict[str, Reproduction], progress: Progress) -> bytes:
    count = len(EXPERIMENTS)
    results = [
        in_full.get(name) or result_of(name, False, part_of(progress, done / count, (done + 1) / count))
        for done, name in enumerate(EXPERIMENTS)
    ]
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as files:
        for file, text in report.report_files(results).items():
            files.writestr(file, text)
    return buffer.getvalue()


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


frame.header("Both papers, rerun live", scene=False)
choice, trials = st.columns([5, 3])
with trials.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    extent, action = st.empty(), st.empty()
with choice:
    name = st.selectbox(
        "Experiment",
        list(EXPERIMENTS),
        format_func=lambda name: f"{label(name)} · {EXPERIMENTS[name].title}",
        key="view-experiment",
        label_visibility="collapsed",
        **IN_LINK,
    )
experiment = EXPERIMENTS[name]
action.button(
    f"Run all {experiment.trials} trials",
    type="primary",
    on_click=start,
    args=(name, partial(result_of, name, True)),
    disabled=name in jobs and bool(jobs[name].running or jobs[name].result),
)
result = follow(name, f"Running all of {label(name)}")
if not result:
    with frame.working(f"Running {label(name)}…") as progress:
        result = result_of(name, False, progress)

figures = result.figures
extent.markdown(result.extent, width="content")
st.html(f"<style>{report.CLAIMS_STYLE}</style>{report.claims_html(result)}")
for first in range(0, len(figures), 2):
    for number, column in enumerate(st.columns(len(figures[first : first + 2])), first):
        with column:
            plot(figures[number], f"{name}-{number}", height=height_of(figures[number]), legend_beside=True)
st.markdown("\n\n".join(f"**{heading}.** {text}" for heading, text in result.notes.items()))
if any(shown.sample_rate and shown.estimates for shown in result.exhibits.values()):
    listen(result)

st.header("Take it with you", anchor=False)
with st.container(horizontal=True):
    table = result.table.to_csv(index=False)
    st.download_button("This experiment's CSV", table, f"{name}.csv", "text/csv", on_click="ignore")
    in_full = {other: job.result for other, job in jobs.items() if other != REPORT and job.result}
    st.button(
        "Make a report of all eleven",
        help="In full where you ran them in full, else the quick form.",
        on_click=start,
        args=(REPORT, partial(archive, in_full)),
    )
if zipped := follow(REPORT, "Running all eleven"):
    st.download_button("Download the report", zipped, "papers.zip", on_click="ignore", type="primary")
frame.show_code(f"""import ubss_core as ubss

result = ubss.reproduce("{name}", quick={result.quick})["{name}"]
for claim in result.claims:
    print(claim.verdict, claim.paper, claim.ours, sep=" | ")""")
st.caption(f"{RULES} {report.NO_CURVES}\n\n{report.PAPERS}")

"""Separating all of an uploaded recording, once an excerpt sounds right."""

from dataclasses import dataclass
from threading import Semaphore
from typing import Any

import streamlit as st

from pages.ui import belongings, controls, frame, state
from pages.ui.text import for_markdown
from ubss_core import pipeline
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress
from ubss_core.files.results import results_zip
from ubss_core.scenes.arguments import blind_arguments
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.separation import Separation
from ubss_core.studio.cache import turn_at
from ubss_core.studio.jobs import Job

ONE_AT_A_TIME = Semaphore()  # a whole file can take a gigabyte
REDRAW_SECONDS = 0.5


@dataclass(frozen=True)
class Order:
    """One press of the button."""

    options: dict[str, Any]
    job: Job[Separation]


def show(settings: Settings, n_sources: int) -> None:
    upload, options = state.uploads()[settings.audio_keys[0]], blind_arguments(settings)
    st.header("Now the whole file", anchor=False)
    st.markdown(
        f"All {upload.seconds:.0f} s, at their own rate, with the settings above. The matrix is estimated "
        "again from the whole recording, so the sources may come in another order."
    )
    order = _last_order(upload)
    if order and order.job.running:
        _watch(order)
        return
    with st.container(horizontal=True):
        if order and (result := order.job.result):
            _download(result, upload, order.options)
        if not (order and order.job.result and order.options == options):
            st.button(
                "Separate the whole file", type="primary", on_click=_start, args=(upload, options, n_sources)
            )
    controls.problem("whole-file")
    if order:
        _report(order, options)


def _last_order(upload: Upload) -> Order | None:
    key = belongings.whole_file_key(upload.key)
    return belongings.held([key]).get(key)


def _start(upload: Upload, options: dict[str, Any], n_sources: int) -> None:
    def work(progress: Progress) -> Separation:
        with turn_at(ONE_AT_A_TIME, progress):
            return pipeline.separate(upload.samples, upload.sample_rate, progress=progress, **options)

    last, order = _last_order(upload), Order(options, Job(work))
    n_bytes = upload.samples.nbytes + n_sources * upload.samples[0].nbytes  # the residual and the sources
    try:
        belongings.keep(belongings.whole_file_key(upload.key), order, n_bytes)
    except InputError as error:
        state.refuse("whole-file", error)
        return
    if last:
        last.job.stop()
    order.job.start()


@st.fragment(run_every=REDRAW_SECONDS)
def _watch(order: Order) -> None:
    if not order.job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = f"Separating with `{order.options['method']}`" if order.job.share_done else "Waiting to start"
        st.progress(order.job.share_done, f"{doing}. It goes on if you leave this page.")
        st.button("Stop", icon=":material/stop:", on_click=order.job.stop)


def _download(result: Separation, upload: Upload, options: dict[str, Any]) -> None:
    st.download_button(
        f"Download {len(result.sources)} sources as a zip",
        lambda: results_zip(result, upload.sample_rate, inputs=[upload.name], options=options),
        "sources.zip",
        "application/zip",
        on_click="ignore",
        icon=":material/download:",
    )


def _report(order: Order, options: dict[str, Any]) -> None:
    if order.job.error:
        st.error(for_markdown(order.job.error))
    elif order.job.result is None:
        st.caption("It was stopped before the end.")
    else:
        if order.options != options:
            st.caption(f"The zip was made with `{order.options['method']}`, before the settings changed.")
        frame.warn(order.job.result.warnings)

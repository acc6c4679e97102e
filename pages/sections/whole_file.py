"""Separating all of an uploaded recording, once an excerpt sounds right."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.sections import desk
from pages.ui import belongings, controls, frame, state
from pages.ui.text import for_markdown
from pages.ui.watching import watch
from ubss_core import pipeline
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress
from ubss_core.files.results import results_zip
from ubss_core.scenes.arguments import blind_arguments
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import Upload
from ubss_core.separation import Separation
from ubss_core.spatial.panned import Panned
from ubss_core.studio import stages
from ubss_core.studio.desk import order_in_whole
from ubss_core.studio.jobs import Job


@dataclass(frozen=True)
class Order:
    """One press of the button."""

    options: dict[str, Any]
    job: Job[Separation]


def show(settings: Settings, excerpt: Outcome) -> None:
    upload, options = state.uploads()[settings.audio_keys[0]], blind_arguments(settings)
    st.header("Now the whole file", anchor=False)
    st.markdown(
        f"All {upload.seconds:.0f} s, at their own rate, with the settings above. The sources are found "
        "again in the whole recording, and then matched to the desk's strips, so its faders make the remix."
    )
    order = _last_order(upload)
    if order and order.job.running:
        watch(order.job, f"Separating with `{order.options['method']}`")
        return
    with st.container(horizontal=True):
        if order and (result := order.job.result):
            _downloads(result, upload, order.options, excerpt, settings.start)
        if not (order and order.job.result and order.options == options):
            st.button(
                "Separate the whole file", type="primary", on_click=_start, args=(upload, options, excerpt)
            )
    controls.problem("whole-file")
    if order:
        _report(order, options)


def _last_order(upload: Upload) -> Order | None:
    key = belongings.whole_file_key(upload.key)
    return belongings.held([key]).get(key)


def _start(upload: Upload, options: dict[str, Any], excerpt: Outcome) -> None:
    def work(progress: Progress) -> Separation:
        return pipeline.separate(upload.samples, upload.sample_rate, progress=progress, **options)

    last = _last_order(upload)
    order = Order(options, Job(partial(stages.LONG.result, (upload.key, repr(options)), work)))
    each = upload.samples[0] if isinstance(excerpt.separation.spatial, Panned) else upload.samples
    n_bytes = upload.samples.nbytes + len(excerpt.names) * each.nbytes  # the residual, and sources or images
    try:
        belongings.keep(belongings.whole_file_key(upload.key), order, n_bytes)
    except InputError as error:
        state.refuse("whole-file", error)
        return
    if last:
        last.job.stop()
    order.job.start()


def _downloads(
    result: Separation, upload: Upload, options: dict[str, Any], excerpt: Outcome, start: float
) -> None:
    desk.downloads("whole", excerpt, result, partial(order_in_whole, result, excerpt, start))
    st.download_button(
        f"{len(result.parts)} sources in mono, with a report",
        lambda: results_zip(result, upload.sample_rate, inputs=[upload.name], options=options),
        "sources.zip",
        "application/zip",
        help="As `ubss separate` writes them, in its order. These don't add up to the recording; the stems "
        "do.",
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
            st.caption(f"These were made with `{order.options['method']}`, before the settings changed.")
        frame.warn(order.job.result.warnings)

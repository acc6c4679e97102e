"""The progress of work that runs beside the page."""

from typing import Any

import streamlit as st

from pages.ui.text import in_the_queue
from ubss_core.studio.jobs import Job

REDRAW_SECONDS = 0.5


@st.fragment(run_every=REDRAW_SECONDS)
def watch(job: Job[Any], doing: str) -> None:
    """The whole page is drawn again when it ends. `doing` is Markdown, and unique on the page."""
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        words = in_the_queue(job.place) if job.place else doing if job.share_done else "Starting"
        st.progress(job.share_done, f"{words}. It goes on if you leave this page.")
        st.button("Stop", icon=":material/stop:", on_click=job.stop, key=f"stop-{doing}")

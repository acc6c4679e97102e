"""A sweep that runs beside the page, so that the page can redraw and take clicks meanwhile."""

from contextlib import closing
from time import monotonic

import streamlit as st

from ubss_core.base.progress import Progress
from ubss_core.experiments.base import Row
from ubss_core.experiments.sweeps import Sweep
from ubss_core.scenes.uploads import Uploads
from ubss_core.studio import stages
from ubss_core.studio.jobs import Job

UNWATCHED_SECONDS = 5.0  # after this the visitor has left, and the sweep waits for their return
FIRST_WAIT_SECONDS = 0.1  # a sweep that is cached then needs no second look


class Sweeping:
    """A plan's rows so far. One `Job` after another adds to them, for as long as the visitor watches."""

    def __init__(self, plan: Sweep, uploads: Uploads) -> None:
        self.plan, self.uploads, self.points = plan, dict(uploads), plan.points
        self.rows: dict[tuple, Row] = {}
        self.job = Job(self._work)
        self._watched = monotonic()

    @property
    def share_done(self) -> float:
        return len(self.rows) / len(self.points)

    @property
    def busy(self) -> bool:
        return self.share_done < 1 and not self.job.stopped and not self.job.error

    def watch(self) -> None:
        """Keep it going, or start it again. Call it at least every `UNWATCHED_SECONDS`."""
        self._watched = monotonic()
        if self.busy:
            self.go_on()

    def go_on(self) -> None:
        if not self.job.running:
            self._watched, self.job = monotonic(), Job(self._work)
            self.job.start(FIRST_WAIT_SECONDS)

    def stop(self) -> None:
        self.job.stop()

    def _key(self, row: Row) -> tuple:
        return tuple(row[name] for name in self.points[0])

    def _work(self, progress: Progress) -> None:
        left = [point for point in self.points if self._key(point) not in self.rows]
        with closing(self.plan.run(left, self.uploads, stages.sweep_figures, threads=True)) as rows:
            for row in rows:
                progress(self.share_done)  # first, so that no row comes after Stop
                self.rows[self._key(row)] = row
                if monotonic() > self._watched + UNWATCHED_SECONDS:
                    return


def of(plan: Sweep, uploads: Uploads) -> Sweeping:
    """This visitor's one sweep. Another plan stops the last."""
    if "sweeping" not in st.session_state or st.session_state.sweeping.plan != plan:
        drop()
        st.session_state.sweeping = Sweeping(plan, uploads)
    return st.session_state.sweeping


def drop() -> None:
    if last := st.session_state.get("sweeping"):
        last.stop()
        del st.session_state.sweeping

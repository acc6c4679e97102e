"""A sweep that runs beside the page, so that the page can redraw and take clicks meanwhile."""

from contextlib import closing
from threading import Event, Thread
from time import monotonic

import streamlit as st

from ubss_core.experiments.base import Row
from ubss_core.experiments.sweeps import Sweep
from ubss_core.scenes.uploads import Uploads
from ubss_core.studio import stages

UNWATCHED_SECONDS = 5.0  # after this the visitor has left, and the sweep waits for their return
FIRST_WAIT_SECONDS = 0.1


class Sweeping:
    def __init__(self, plan: Sweep, uploads: Uploads) -> None:
        self.plan, self.uploads, self.points = plan, dict(uploads), plan.points
        self.rows: dict[tuple, Row] = {}
        self.stopped = Event()
        self._watched = monotonic()
        self._thread: Thread | None = None

    @property
    def share_done(self) -> float:
        return len(self.rows) / len(self.points)

    @property
    def busy(self) -> bool:
        return self.share_done < 1 and not self.stopped.is_set()

    def watch(self) -> None:
        """Keep it going, or start it again. Call it at least every `UNWATCHED_SECONDS`."""
        self._watched = monotonic()
        if self.busy and not (self._thread and self._thread.is_alive()):
            self._thread = Thread(target=self._work, daemon=True)
            self._thread.start()
            self._thread.join(FIRST_WAIT_SECONDS)  # a sweep that is cached needs no second look

    def _key(self, row: Row) -> tuple:
        return tuple(row[name] for name in self.points[0])

    def _work(self) -> None:
        left = [point for point in self.points if self._key(point) not in self.rows]
        try:
            with closing(self.plan.run(left, self.uploads, stages.sweep_figures, threads=True)) as rows:
                for row in rows:
                    self.rows[self._key(row)] = row
                    if self.stopped.is_set() or monotonic() > self._watched + UNWATCHED_SECONDS:
                        return
        except Exception:
            self.stopped.set()  # or `watch` would repeat the fault for ever
            raise


def sweeping(plan: Sweep | None, uploads: Uploads) -> Sweeping | None:
    """This visitor's one sweep. Another plan, or none, stops the last."""
    current = st.session_state.get("sweeping")
    if current and current.plan != plan:
        current.stopped.set()
        current = None
    st.session_state.sweeping = current or (plan and Sweeping(plan, uploads))
    return st.session_state.sweeping

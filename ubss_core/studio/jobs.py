"""Long work that runs on beside the pages, whatever the visitor clicks meanwhile."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Generic, TypeVar

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress
from ubss_core.studio import queues

T = TypeVar("T")


class _Stopped(Exception):
    pass


class Job(Generic[T]):
    """Once it has run, it has a `result` or an `error`, unless it was stopped."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.share_done = 0.0
        self.place = 0  # in a queue, while it waits for its turn
        self.result: T | None = None
        self.error: str | None = None
        self._stopped = Event()
        self._thread = Thread(target=self._run, args=(work,), daemon=True)

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.stopped

    @property
    def stopped(self) -> bool:
        return self._stopped.is_set()

    def start(self, wait_seconds: float = 0) -> None:
        """Return when it has ended, or after `wait_seconds`."""
        self._thread.start()
        self._thread.join(wait_seconds)

    def stop(self) -> None:
        self._stopped.set()

    def _progress(self, done: float) -> None:
        if self.stopped:
            raise _Stopped
        self.share_done, self.place = min(max(done, 0.0), 1.0), queues.place()

    def _run(self, work: Callable[[Progress], T]) -> None:
        queues.give_way()
        try:
            self.result = work(self._progress)
        except _Stopped:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The computer ran out of memory. Close other programs, or use a shorter file."
        except Exception:
            self.error = "This failed through a fault in ubss. The terminal that runs it has the details."
            raise

"""Long work that runs on beside the pages, whatever the visitor clicks meanwhile."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Generic, TypeVar

from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress

T = TypeVar("T")


class _Stopped(Exception):
    pass


class Job(Generic[T]):
    """Once it has run, it has a `result` or an `error`, unless it was stopped."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.share_done = 0.0
        self.result: T | None = None
        self.error: str | None = None
        self._stopped = Event()
        self._thread = Thread(target=self._run, args=(work,), daemon=True)

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self._stopped.is_set()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def _progress(self, done: float) -> None:
        if self._stopped.is_set():
            raise _Stopped
        self.share_done = min(max(done, 0.0), 1.0)

    def _run(self, work: Callable[[Progress], T]) -> None:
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

"""The peak memory of a process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psutil


@contextmanager
def watching(pid: int) -> Iterator[list[float]]:
    """A list that gets the process's resident MB every 20 ms while the block runs."""
    process, finished = psutil.Process(pid), Event()
    megabytes = [process.memory_info().rss / 1e6]

    def watch() -> None:
        with suppress(psutil.Error):
            while not finished.wait(0.02):
                megabytes.append(process.memory_info().rss / 1e6)

    Thread(target=watch, daemon=True).start()
    try:
        yield megabytes
    finally:
        finished.set()

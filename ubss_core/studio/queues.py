"""Work that takes turns, so that a class shares the computer fairly and pages are drawn meanwhile."""

import os
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from dataclasses import dataclass, field
from math import inf
from threading import Lock, Thread, current_thread
from time import monotonic
from typing import Any, TypeVar

from ubss_core.base.progress import Progress

T = TypeVar("T")

TICK_SECONDS = 0.05  # how soon a newer click is noticed
GRACE_SECONDS = 1.0  # a click that changes nothing draws the page again, which asks again within this time
MAX_STRAGGLERS = 2  # dropped work runs on until its next progress, and a user's own method may report none
# Niceness. Beside a thread that draws a page, these get a half and a fifth as much of the processor. Much
# less, and they would starve whenever another program is busy.
A_LITTLE, MUCH = 3, 7

_place: ContextVar[int] = ContextVar("place", default=0)
_in_background: ContextVar[bool] = ContextVar("in background", default=False)


def place() -> int:
    """For a `Progress` to show: this thread's place in a queue, from 1, or 0 if it isn't waiting."""
    return _place.get()


def give_way(niceness: int = MUCH) -> None:
    """Put this thread, and those that it starts, behind the ones that draw pages."""
    if sys.platform == "linux":  # elsewhere it would slow the whole process
        os.nice(max(niceness - os.nice(0), 0))


def skip_the_queues(niceness: int = MUCH) -> None:
    """For this thread: it works where it stands, and gives way."""
    give_way(niceness)
    _in_background.set(True)


class _Dropped(Exception):
    pass


@dataclass(eq=False)
class _Entry:
    key: Hashable
    work: Callable[[Progress], Any]
    wanted_until: dict[Thread, float] = field(default_factory=dict)  # by each that asked for it
    result: Future[Any] = field(default_factory=Future)
    share_done: float = 0.0
    dropped: bool = False


class Queue:
    """First come, first served, `n_at_once` at a time. Equal requests share an entry.

    A visitor is the thread that asks, and has one entry: a newer request takes the older one's place.
    """

    def __init__(self, n_at_once: int, niceness: int = MUCH, clock: Callable[[], float] = monotonic) -> None:
        self._n_at_once, self._niceness, self._clock = n_at_once, niceness, clock
        self._waiting: list[_Entry] = []
        self._running: list[_Entry] = []
        self._lock = Lock()

    def result(self, key: Hashable, work: Callable[[Progress], T], progress: Progress) -> T:
        """Wait for a turn and for `work`. `progress` ticks in the calling thread, and may raise to leave."""
        if _in_background.get():  # within other work, whose turn it already is
            return work(progress)
        entry = self._join(key, work)
        try:
            while not wait([entry.result], TICK_SECONDS).done:
                with self._lock:
                    self._advance()
                    _place.set(self._waiting.index(entry) + 1 if entry in self._waiting else 0)
                progress(entry.share_done)
            return entry.result.result()
        finally:
            _place.set(0)
            with self._lock:
                entry.wanted_until[current_thread()] = self._clock() + GRACE_SECONDS

    def _join(self, key: Hashable, work: Callable[[Progress], Any]) -> _Entry:
        visitor = current_thread()
        with self._lock:
            position = len(self._waiting)
            for number, older in enumerate(self._waiting):
                if older.wanted_until.keys() == {visitor}:
                    position = number
            entries = [entry for entry in self._running + self._waiting if not entry.dropped]
            for older in entries:
                older.wanted_until.pop(visitor, None)
            entry = next((entry for entry in entries if entry.key == key), None)
            if entry is None:
                entry = _Entry(key, work)
                self._waiting.insert(position, entry)
            entry.wanted_until[visitor] = inf
            self._advance()
        return entry

    def _advance(self) -> None:
        """Drop what nobody wants, and start what there is room for. The lock is held."""
        for entry in self._running + self._waiting:
            entry.dropped |= max(entry.wanted_until.values(), default=-inf) < self._clock()
        self._waiting = [entry for entry in self._waiting if not entry.dropped]
        while self._waiting and self._has_room():
            self._running.append(entry := self._waiting.pop(0))
            Thread(target=self._run, args=(entry,), daemon=True).start()

    def _has_room(self) -> bool:
        n_stragglers = sum(entry.dropped for entry in self._running)
        return len(self._running) - min(n_stragglers, MAX_STRAGGLERS) < self._n_at_once

    def _run(self, entry: _Entry) -> None:
        def progress(done: float) -> None:
            entry.share_done = done
            with self._lock:
                self._advance()
            if entry.dropped:
                raise _Dropped

        skip_the_queues(self._niceness)
        try:
            value = entry.work(progress)
        except BaseException as error:  # it is raised again in those who wait
            self._end(entry)
            entry.result.set_exception(error)
        else:
            self._end(entry)
            entry.result.set_result(value)

    def _end(self, entry: _Entry) -> None:
        with self._lock:
            self._running.remove(entry)
            self._advance()

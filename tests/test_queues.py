"""The queues of the app's work. Events order every step, so nothing depends on how fast the machine is."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event

import pytest

from ubss_core import Settings
from ubss_core.base.errors import InputError
from ubss_core.base.progress import no_progress
from ubss_core.studio import queues, stages
from ubss_core.studio.queues import Queue

PATIENCE_SECONDS = 120


class Replaced(Exception):
    """As Streamlit raises for a newer click."""


class Student:
    """One thread, as a browser tab's runs have."""

    def __init__(self, queue):
        self.queue, self.thread = queue, ThreadPoolExecutor(1)

    def ask(self, key, work):
        """Returns once the request is in the queue."""
        self.places, self.replaced = SimpleQueue(), Event()
        self.answer = self.thread.submit(self.queue.result, key, work, self.progress)
        return self.places.get(timeout=PATIENCE_SECONDS)

    def progress(self, done):
        if self.replaced.is_set():
            raise Replaced
        self.places.put(queues.place())

    def leave(self):
        self.replaced.set()
        assert isinstance(self.answer.exception(PATIENCE_SECONDS), Replaced)


class Room:
    """A queue whose clock stands still, and work that lasts until `go` is set."""

    def __init__(self):
        self.now, self.go, self.started, self.finished = 0.0, Event(), [], []
        self.queue = Queue(1, clock=lambda: self.now)

    def work(self, name):
        def work(progress):
            self.started.append(name)
            while not self.go.wait(0.01):
                progress(0.5)
            progress(1)
            self.finished.append(name)
            return name

        return name, work

    def asking(self, *names):
        students = [Student(self.queue) for _ in names]
        return students, [one.ask(*self.work(name)) for one, name in zip(students, names, strict=True)]

    def answers(self, *students):
        self.go.set()
        return [student.answer.result(PATIENCE_SECONDS) for student in students]


@pytest.fixture
def room():
    room = Room()
    yield room
    room.go.set()


def test_visitors_see_their_places_are_served_in_order_and_share_equal_work(room):
    students, places = room.asking("a", "b", "c", "b", "a")
    assert places == [0, 1, 2, 1, 0]
    assert room.answers(*students) == ["a", "b", "c", "b", "a"]
    assert room.started == ["a", "b", "c"]


def test_a_newer_request_takes_the_place_of_the_older_which_never_runs(room):
    (first, second, third), _ = room.asking("a", "b", "c")
    second.leave()
    assert second.ask(*room.work("new")) == 1
    room.answers(first, second, third)
    assert room.started == ["a", "new", "c"]


def test_running_work_outlasts_a_click_that_asks_for_it_again_but_not_one_that_asks_for_other(room):
    (first, second), _ = room.asking("a", "b")
    first.leave()
    assert first.ask(*room.work("a")) == 0
    first.leave()
    assert first.ask(*room.work("new")) == 1  # having had a turn
    room.answers(first, second)
    assert sorted(room.started) == ["a", "b", "new"] and room.finished == ["b", "new"]


def test_work_is_dropped_once_all_who_asked_have_left(room):
    (first, second, third, fourth), _ = room.asking("a", "b", "c", "c")
    second.leave()
    third.leave()
    room.now += 2 * queues.GRACE_SECONDS
    assert room.answers(first, fourth) == ["a", "c"] == room.started


def test_work_that_never_reports_progress_holds_nobody_up_once_it_is_dropped(room):
    student = Student(room.queue)
    student.ask("stuck", lambda progress: room.go.wait())
    student.leave()
    room.now += 2 * queues.GRACE_SECONDS
    assert room.queue.result("next", lambda progress: "done", no_progress) == "done"


def test_an_error_reaches_the_visitor_and_work_within_work_needs_no_second_turn(room):
    def refuse(progress):
        raise InputError("No.")

    with pytest.raises(InputError, match="No"):
        room.queue.result("outer", lambda progress: room.queue.result("inner", refuse, progress), no_progress)


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a thread have its own niceness")
def test_work_gives_way_and_the_page_does_not(room):
    before = os.nice(0)
    assert room.queue.result("nice", lambda progress: os.nice(0), no_progress) == max(before, queues.MUCH)
    assert os.nice(0) == before


def test_a_quick_method_does_not_wait_behind_a_network(room, monkeypatch):
    monkeypatch.setattr(stages, "SLOW", room.queue)
    room.asking("a network")
    settings = Settings().changed(seconds=0.5, seed=1701, true_matrix=True)
    assert stages.run(settings.changed(method="l1")).scores

    def leave_if_waiting(done):
        if queues.place():
            raise Replaced

    with pytest.raises(Replaced):
        stages.run(settings.changed(method="wiener-net"), progress=leave_if_waiting)
    room.now += 2 * queues.GRACE_SECONDS

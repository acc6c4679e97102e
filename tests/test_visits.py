"""A visit and its link, and what the server holds for a visitor."""

from threading import Event
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from pages.ui.text import for_file_name
from ubss_core import InputError, Settings
from ubss_core.scenes import links
from ubss_core.studio import editing, shelf
from ubss_core.studio.jobs import Job
from ubss_core.studio.pasting import pasted_into
from ubss_core.studio.visit import Shown, Visit, undone

NOISY = Settings().changed(snr_db=20, matrix=[[1, 0.5, -1e-5, -1], [0, 1, 1, 1 / 3]])
MB = 1 << 20


def opened(link, page):
    return Visit.from_query(parse_qs(urlsplit(link).query, keep_blank_values=True), page)


@pytest.mark.parametrize(
    "visit",
    [
        Visit(),
        Visit(NOISY, {"methods": ("l1", "mask"), "snr_db": ("1, 2 & 3",), "start": ("usual",)}),
        Visit(view={"methods": ("",)}, pinned=Shown(NOISY, comparison=True)),
        Visit(NOISY, pinned=Shown(Settings())),
    ],
)
def test_a_link_carries_the_whole_visit(visit):
    assert opened(links.with_query("/explore", visit.to_query("explore")), "explore") == visit


def test_a_link_to_learn_starts_em_where_its_sender_did():
    assert opened("/learn?v=1&snr_db=20", "learn").view == {"start": ("usual",)}
    assert opened(links.with_query("/learn", Visit(NOISY).to_query("learn")), "learn").view == {
        "start": ("far",)
    }


def test_a_broken_pin_is_named():
    with pytest.raises(InputError, match="pinned result, epsilon"):
        opened("/?view-pin=epsilon%3D-1", "")


def test_undo_keeps_later_views_unless_the_step_changed_views():
    form = {"seeds": ("5",)}
    assert undone(Visit(NOISY, form), Visit(), Visit(NOISY)) == Visit(view=form)
    assert undone(Visit(), Visit(NOISY, form), Visit()) == Visit(NOISY, form)


def test_initial_values_go_with_the_counted_sources_that_they_were_for():
    counted = Settings().changed(recording="upload/1", beta_init=[1, 2, 3])
    assert editing.applied(counted, {"start": 5}).beta_init is None
    assert editing.applied(counted, {"n_iter": 5}).beta_init == (1, 2, 3)
    told = counted.changed(n_sources=3, beta_init=[1, 2, 3])
    assert editing.applied(told, {"start": 5}).beta_init == (1, 2, 3)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_the_shelf_gives_an_item_only_to_its_owner_and_not_for_ever():
    kept = shelf.Shelf(10 * MB, clock := Clock())
    kept.put("a", "song", "la", MB)
    assert kept.held("a", ["song"]) == {"song": "la"} and not kept.held("b", ["song"])
    clock.now = shelf.KEPT_HOURS * 3600 + 1
    kept.renew("b", [])
    assert not kept.held("a", ["song"])


def test_a_full_shelf_drops_what_is_unused_and_never_what_is_in_use():
    kept = shelf.Shelf(10 * MB, clock := Clock())
    for owner in "ab":
        kept.put(owner, "song", owner, 4 * MB)
    clock.now = shelf.IN_USE_SECONDS + 1
    kept.renew("a", ["song"])
    with pytest.raises(InputError, match="no room"):
        kept.put("c", "song", "c", 7 * MB)
    assert kept.held("b", ["song"])
    kept.put("c", "song", "c", 6 * MB)
    assert [owner for owner in "abc" if kept.held(owner, ["song"])] == ["a", "c"]


def finished(job):
    job._thread.join()
    return job.result, job.error


def test_a_job_ends_with_its_result_its_refusal_or_when_stopped():
    go_on = Event()

    def work(progress):
        go_on.wait()
        progress(0.5)
        return "done"

    def refuse(progress):
        raise InputError("Too quiet.")

    done, stopped, refused = Job(work), Job(work), Job(refuse)
    for job in done, stopped, refused:
        job.start()
    stopped.stop()
    assert done.running and not stopped.running
    go_on.set()
    assert list(map(finished, (done, stopped, refused))) == [
        ("done", None),
        (None, None),
        (None, "Too quiet."),
    ]


@pytest.mark.parametrize(
    ("text", "corner"),
    [
        ("1\t2\r\n3\t4\r\n", [[1, 2], [3, 4]]),
        ("[1 2; 3 4]", [[1, 2], [3, 4]]),
        ("0.5\n-2\n", [[0.5, 9], [-2, 9]]),
        ("1\t2", [[1, 2], [9, 9]]),
        ("1 2", [[1, 2], [9, 9]]),
    ],
)
def test_a_pasted_block_fills_the_grid_from_its_cell(text, corner):
    filled = np.array(pasted_into([["9"] * 3] * 2, text, 0, 1), float)
    np.testing.assert_array_equal(filled, np.column_stack([[9, 9], corner]))


@pytest.mark.parametrize(("text", "cause"), [("1\t2\t3", "1 × 3"), ("0,5\n0,3", "decimal commas")])
def test_a_block_that_overflows_or_reads_two_ways_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        pasted_into([["9"] * 3] * 2, text, 0, 1)


def test_an_uploads_name_makes_a_plain_file_name():
    assert for_file_name('../é "a":\\b') == "_é _a___b"

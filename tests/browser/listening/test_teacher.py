"""A teacher off the straight path: double clicks, other views, a second tab on the projector and a proxy."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.driving import go_to, settle, type_into
from tests.browser.listening.steps import export, press, upload, view, wav
from tests.listening.making import STREAMLIT_RUN, answer, built, free_port, serving
from tools.benchmark.visitor import Visitor
from ubss_core.listening.store import Store


def take(store, code, pseudonym, score):
    store.join(code, pseudonym, pseudonym)
    for position in range(3):
        store.submit(code, pseudonym, position, answer((score,) * 5))


def test_the_form_outlasts_other_pages_and_a_reload_and_makes_one_aligned_test(visit, store, code):
    reference = np.random.default_rng(0).uniform(-0.5, 0.5, 48_000)
    teacher = visit("/listening-test")
    type_into(teacher, "Title", "Kept")
    teacher.get_by_text("From my own files").click()
    expect(teacher.locator("input[type=file]")).to_have_count(2)
    assert teacher.locator("input[type=file]").evaluate_all("all => all.every(input => !input.accept)")
    upload(teacher, 0, wav("song", reference))
    outputs = {"short": reference[:-4800], "late": np.pad(reference, (800, 0)), "wrong": reference[:9]}
    upload(teacher, 1, [wav(name, samples) for name, samples in outputs.items()])
    teacher.get_by_label("System name for short").fill("renamed")
    teacher.get_by_role("button", name="Remove", exact=True).last.click()
    expect(teacher.get_by_label("System name for")).to_have_count(2)

    view(teacher, "Results")
    go_to(teacher, "Geometry")
    go_to(teacher, "Listening test").reload()
    view(teacher, "Create")
    expect(teacher.get_by_label("Title")).to_have_value("Kept")
    teacher.get_by_role("button", name="Create the test").dblclick(delay=50)
    expect(teacher.get_by_role("heading", name="/t/")).to_be_visible()
    view(teacher, "Results").get_by_text("What this test contains").click()
    expect(teacher.get_by_role("cell", name="late (was 50.0 ms late)")).to_be_visible()
    (made,) = [test for test in store.tests() if test.design.title == "Kept"]
    (excerpt,) = made.design.excerpts
    assert (excerpt.systems, excerpt.n_samples) == ({"renamed", "late"}, 48_000 - 4800)


def test_clicks_during_and_just_after_the_making_of_a_test_leave_one_test_and_its_invitation(server, store):
    n_before = len(store.tests())
    with Visitor(server, "seconds=2&snr_db=33") as teacher:
        teacher.open("listening-test")
        view_then = {"id": teacher.widget("View").id, "string_array_value": {"data": ["Create"]}}
        click = teacher.click_on("Create the test")
        teacher.in_a_row([click, {"id": teacher.widget("Title").id, "string_value": "Mine"}], 0.2)
        assert teacher.widget("Take the test here")
        teacher.run(view_then, click)  # from a browser that has yet to show the invitation
        invited_to = teacher.widget("Take the test here").url
    made, *earlier = store.tests()
    assert len(earlier) == n_before and invited_to == f"/t/{made.code}"


def test_a_second_click_on_close_changes_nothing_and_a_projector_never_shows_another_test(visit, store, code):
    other, shown = code, store.create(*built("quality", 2))
    teacher = view(visit("/listening-test"), "Invite")
    expect(teacher.get_by_role("heading", name=shown)).to_be_visible()
    store.create(*built("abx", 1))
    projector = visit(teacher.url)
    expect(projector.get_by_role("heading", name=shown)).to_be_visible()

    teacher.get_by_role("button", name="Close the test").hover()
    for clicks in (1, 2):  # the second lands once the page has redrawn
        teacher.mouse.down(click_count=clicks)
        teacher.mouse.up(click_count=clicks)
        expect(teacher.get_by_text("This test is closed")).to_be_visible()
        settle(teacher)
    assert not store.test(shown).open
    expect(projector.get_by_text("This test is closed")).to_be_visible()

    teacher.get_by_role("button", name="Delete…").click()
    press(teacher, "Delete for good")
    for page in (teacher, projector):
        expect(page.get_by_text("has been deleted. Choose")).to_be_visible()
        expect(page.get_by_role("heading", name="/t/")).to_have_count(0)
    projector.reload()
    expect(projector.get_by_text("has been deleted. Choose")).to_be_visible()
    assert store.test(other).open


def test_a_listener_is_left_out_and_put_back(visit, store, code):
    take(store, code, "My trial run", 95)
    take(store, code, "Ann", 91)
    teacher = view(visit("/listening-test"), "Results")
    counts, medians = teacher.get_by_test_id("stMetricValue"), teacher.get_by_test_id("stTable").first
    expect(medians).to_contain_text("93.0")

    def leave_out(pseudonym):
        teacher.get_by_role("combobox", name="Leave out").click()
        teacher.get_by_role("option", name=pseudonym).click()
        teacher.keyboard.press("Escape")

    leave_out("My trial run")
    expect(counts).to_have_text(["1", "1", "2"])
    expect(medians).to_contain_text("91.0 to 91.0")
    assert {row["pseudonym"] for row in export(teacher)} == {"Ann"}

    teacher.reload()
    teacher.get_by_role("button", name="Remove My trial run").click()
    expect(counts).to_have_text(["2", "2", "4"])
    leave_out("Ann")  # as many answers as before, but other ones
    expect(medians).to_contain_text("95.0 to 95.0")


def test_the_abx_advice_follows_the_number_of_pairs(visit):
    teacher = visit("/listening-test")
    teacher.get_by_text("ABX: can").click()
    expect(teacher.get_by_text("9 of 10 right on a pair is significant")).to_be_visible()
    type_into(teacher, "Trials a pair", "5")  # 1 in 32 by guessing, which two pairs make 1 in 16
    expect(teacher.get_by_text("no single listener's score can be significant")).to_be_visible()


def test_behind_a_proxy_the_teacher_works_on_localhost_and_a_code_opens_at_the_first_tap(phone, tmp_path):
    """Browsers resolve every name under .localhost to loopback, so one stands in for the public name."""
    code, port = Store(tmp_path).create(*built("abx", 1)), free_port()
    public = f"http://class.school.localhost:{port}"
    start = [*STREAMLIT_RUN, f"--server.port={port}", "--server.allowedHosts=*.school.localhost"]
    with serving(start, tmp_path) as printed:
        phone.goto(f"{public}/listening-test")
        phone.get_by_label("Test code").tap()
        phone.keyboard.type(f" {code.upper()}")
        phone.get_by_text("Open the test").tap()
        expect(phone.get_by_label("Choose a pseudonym")).to_be_visible()

        phone.goto(re.search(r"http://localhost\S+key=\S+", printed)[0])
        view(phone, "Invite")
        expect(phone.get_by_text("works only on this computer")).to_be_visible()
        type_into(phone, "Public address", public)
        expect(phone.get_by_role("heading", name=f"{public}/t/{code}")).to_be_visible()

"""Tests are made in the page, taken by ear (from the samples that Web Audio is given) and exported."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.driving import settle, type_into
from tests.browser.listening.steps import HEARD, begin, create, export, press, upload, wav
from tests.listening.making import UBSS_APP, built, free_port, serving
from ubss_core.listening.store import Store

MARKUP = "<b>Zoë</b> **x** :red[y]"


def tone(name, hertz):
    return wav(name, 0.5 * np.sin(2 * np.pi * hertz * np.arange(32_000) / 16_000))


def pitches(samples):
    """Of a tenth of a second, in Hz."""
    spectrum = np.abs(np.fft.rfft(samples))
    return tuple(10 * np.flatnonzero(spectrum > spectrum.max() / 3))


def test_a_mushra_test_is_taken_on_a_phone_with_a_reload_and_a_dropped_connection(visit, phone):
    teacher = visit("/listening-test")
    teacher.get_by_label("Title").fill(MARKUP)
    teacher.get_by_text("MUSHRA: interference").click()
    teacher.get_by_text("From my own files").click()
    teacher.get_by_test_id("stNumberInputStepUp").first.click()
    uploaders, truth = teacher.locator("input[type=file]"), {}
    expect(uploaders).to_have_count(6)
    for i, (song, base) in enumerate([("low", 300), ("high", 1300)]):
        files = [tone(song, base), [tone("mine", base + 100), tone("theirs", base + 200)], tone("rest", 3000)]
        for j, file in enumerate(files):
            upload(teacher, 3 * i + j, file)
        stimuli = {(base,): "reference", (base + 100,): "mine", (base + 200,): "theirs"}
        truth |= {
            key: (song, name) for key, name in (stimuli | {(base, 3000): "anchor_interference"}).items()
        }
    expect(teacher.get_by_label("System name for")).to_have_count(4)
    link = create(settle(teacher))
    teacher.get_by_role("radio", name="Results").click()
    expect(teacher.get_by_text("No responses yet")).to_be_visible()

    def rate(stage, scores):
        expect(phone.get_by_text(stage)).to_be_visible()
        for number, score in enumerate(scores, 1):
            expect(phone.get_by_label(f"Score of sound {number}")).to_be_disabled()
            phone.get_by_label(f"Play {number}").tap()
            phone.get_by_label(f"Score of sound {number}").fill(str(score))
        expect(phone.get_by_text("Still to play: Reference")).to_be_visible()
        expect(phone.locator(".primary")).to_be_disabled()
        phone.get_by_label("Play Reference").tap()
        expect(phone.locator(".primary")).to_be_enabled()
        return heard()

    def heard():
        reference, *hidden = [truth[pitches(samples)] for samples in phone.evaluate(HEARD, 5)]
        assert reference == (hidden[0][0], "reference")
        return hidden

    begin(phone, link, MARKUP)
    assert phone.locator("header").inner_text().count(MARKUP) == 2
    rate("Training", [1, 2, 3, 4])
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    press(phone, "Begin the test")
    first = rate("Trial 1 of 2", [0, 22, 33, 100])
    phone.get_by_label("Comment").fill("=1+1")
    phone.reload()
    phone.get_by_label("Play 1").tap()
    assert heard() == first
    phone.context.set_offline(True)
    press(phone, "Submit")
    expect(phone.get_by_text("No connection")).to_be_visible()
    phone.context.set_offline(False)
    expect(phone.get_by_text("Trial 2 of 2")).to_be_visible()
    phone.reload()
    second = rate("Trial 2 of 2", [55, 66, 77, 88])
    press(phone, "Submit")
    expect(phone.get_by_text("Thank you")).to_be_visible()

    expect(teacher.get_by_test_id("stMetricValue")).to_have_text(["1", "1", "2"])  # with no click
    rows = export(teacher)
    found = [((row["trial_id"], row["rating_stimulus"]), int(row["rating_score"])) for row in rows]
    assert sorted(found) == sorted(zip(first + second, [0, 22, 33, 100, 55, 66, 77, 88], strict=True))
    assert [(row["pseudonym"], row["rating_comment"]) for row in rows[::4]] == [
        (MARKUP, "'=1+1"),
        (MARKUP, ""),
    ]
    expect(teacher.get_by_text("Rated the hidden reference under 90")).to_be_visible()
    assert MARKUP in teacher.get_by_test_id("stTable").first.inner_text().replace("\u2060", "")
    teacher.get_by_text("Post-screening", exact=True).first.click()
    expect(teacher.locator(".boxlayer .box")).to_have_count(4)


def test_an_abx_test_is_taken_by_keyboard_then_closed_and_deleted(visit, phone):
    teacher = visit("/listening-test")
    teacher.get_by_text("ABX: can").click()
    type_into(teacher, "Trials a pair", "2")
    expect(teacher.get_by_text("Trials: 4.")).to_be_visible()
    link = create(settle(teacher))

    begin(phone, link, "Bo")
    meant = [True, False, True, True]
    for number, right in enumerate([False, *meant]):
        stage = phone.get_by_text(f"Trial {number} of 4" if number else "Training")
        expect(stage).to_be_visible()
        if number == 3:
            phone.reload()
            expect(stage).to_be_visible()
        phone.keyboard.type("abx")
        a, b, x = np.array(phone.evaluate(HEARD, 3))
        errors = np.abs([a - x, b - x]).max(axis=1)
        assert errors.min() < 4 / 2**15 < errors.max() / 10  # X is one of them, in step to the sample
        phone.keyboard.press("ArrowLeft" if (errors.argmin() == 0) == right else "ArrowRight")
        expect(phone.locator(".primary")).to_be_enabled()
        phone.keyboard.press("Enter")
    expect(phone.get_by_text("Thank you")).to_be_visible()

    rows = export(teacher)
    assert [row["choice_answer"] for row in rows] == ["correct" if right else "incorrect" for right in meant]
    assert {(row["pseudonym"], row["choice_reference"]) for row in rows} == {("Bo", "reference")}
    expect(teacher.get_by_role("cell", name="2 of 2").first).to_be_visible()

    teacher.get_by_role("button", name="Close the test").click()
    expect(teacher.get_by_role("button", name="Reopen")).to_be_enabled()
    phone.evaluate("localStorage.clear()")
    phone.reload()
    expect(phone.get_by_text("This test is closed")).to_be_visible()
    teacher.get_by_role("button", name="Delete…").click()
    press(teacher, "Delete for good")
    expect(teacher.get_by_role("dialog")).to_be_hidden()
    phone.reload()
    expect(phone.get_by_text("There is no test with this code")).to_be_visible()


def test_the_ready_made_test_opens_in_one_click(visit):
    teacher = visit("/listening-test")
    with teacher.context.expect_page() as opened:
        teacher.get_by_role("link", name="Try a ready-made test").click()
    expect(opened.value.get_by_text("you will hear 4 trials")).to_be_visible()


def test_a_shared_app_shows_tests_only_with_the_key(phone, tmp_path):
    code, port = Store(tmp_path).create(*built("abx", 1)), free_port()
    with serving([*UBSS_APP, "--share", "--port", port], tmp_path) as printed:
        phone.goto(f"http://localhost:{port}/listening-test")
        expect(phone.get_by_text("seeing results are locked")).to_be_visible()
        assert not re.search(f"{code}|Create the test|Results", settle(phone).inner_text("body"))
        link, key = re.search(r"http\S+key=(\S+)", printed).group(0, 1)
        phone.goto(link)
        phone.get_by_role("radio", name="Invite").click()
        expect(phone.get_by_role("heading", name=code)).to_be_visible()
        assert key not in phone.url + phone.content()

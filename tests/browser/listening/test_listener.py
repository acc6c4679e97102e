"""A listener off the straight path: swipes, second tabs, a shared phone and a bad network."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.listening.steps import begin, press, rate_all
from tests.listening.making import answer, built

SCORES = (100, 20, 30, 40, 50)


def swipe(page, start, *path):
    """A finger that lands on `start` and goes through the points of `path`."""
    device = page.context.new_cdp_session(page)

    def touch(kind, *points):
        points = [{"x": x, "y": y} for x, y in points]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", start)
    for (x0, y0), (x1, y1) in zip([start, *path], path, strict=False):
        for step in range(1, 6):
            touch("touchMove", (x0 + (x1 - x0) * step / 5, y0 + (y1 - y0) * step / 5))
    touch("touchEnd")


def on_slider(page, number, score):
    """Where the thumb stands at this score."""
    box = page.get_by_label(f"Score of sound {number}").bounding_box()
    return box["x"] + 12 + (box["width"] - 24) * score / 100, box["y"] + box["height"] / 2


def test_a_swipe_over_a_slider_scrolls_and_only_taps_and_drags_rate(server, code, phone):
    phone.set_viewport_size({"width": 390, "height": 500})
    begin(phone, f"{server}/t/{code}", "Ann")
    score = phone.locator(".score").first
    phone.get_by_label("Play 1").tap()
    phone.touchscreen.tap(*on_slider(phone, 1, 100))
    expect(score).to_have_text("100")

    x, y = on_slider(phone, 1, 55)
    swipe(phone, (x, y), (x + 15, y - 60))
    phone.wait_for_function("scrollY > 0")
    expect(score).to_have_text("100")

    phone.reload()  # also ends the page's glide
    expect(score).to_have_text("100")
    expect(phone.get_by_text("Play 2 to rate it")).to_be_visible()
    phone.touchscreen.tap(*on_slider(phone, 1, 30))
    expect(
        phone.get_by_label("Score of sound 1")
    ).to_be_enabled()  # a locked slider plays, and keeps its score
    expect(score).to_have_text("100")
    swipe(phone, on_slider(phone, 1, 100), on_slider(phone, 1, 40))
    expect(score).to_have_text("40")


def test_the_second_half_of_a_double_click_does_not_answer_the_next_trial(server, store, phone):
    begin(phone, f"{server}/t/{store.create(*built('abx', 1))}", "Ann")
    phone.keyboard.type("abx")
    press(phone, "X is A")
    press(phone, "Begin the test")
    expect(phone.get_by_text("Trial 1 of")).to_be_visible()
    choice = phone.get_by_role("button", name="X is B")
    choice.hover()
    phone.mouse.down(click_count=2)
    phone.mouse.up(click_count=2)
    expect(choice).to_have_attribute("aria-pressed", "false")
    choice.click()
    expect(choice).to_have_attribute("aria-pressed", "true")


def test_two_tabs_are_one_listener_and_hand_over_unsent_work(server, store, code, phone):
    phone.goto(f"{server}/t/{code}")
    expect(phone.get_by_label("Choose a pseudonym")).to_be_visible()
    second = phone.context.new_page()
    begin(second, phone.url, "Ann")
    expect(phone.get_by_text("open in another tab")).to_be_visible()
    rate_all(second, SCORES)

    press(phone, "Continue here")
    expect(phone.locator(".score")).to_have_text([str(score) for score in SCORES])
    expect(second.get_by_text("open in another tab")).to_be_visible()
    second.keyboard.press("Enter")  # its trial has let go of the keys
    press(phone, "Begin the test")
    expect(phone.get_by_text("Trial 1 of 2")).to_be_visible()
    assert list(store.roster(code)) == ["Ann"]


def test_an_answer_that_comes_too_late_is_not_dropped_in_silence(server, store, code, phone):
    begin(phone, f"{server}/t/{code}", "Ann")
    token = json.loads(phone.evaluate(f"localStorage.getItem('ubss/{code}')"))["token"]
    store.submit(code, token, 0, answer((1,) * 5))
    rate_all(phone, SCORES)
    press(phone, "Begin the test")
    expect(phone.get_by_text("That first answer stands")).to_be_visible()
    press(phone, "Go on")
    expect(phone.get_by_text("Trial 1 of 2")).to_be_visible()


def test_not_you_keeps_the_place_of_whoever_stepped_aside(server, store, code, phone):
    link = f"{server}/t/{code}"
    begin(phone, link, "Ann")
    rate_all(phone, SCORES)
    press(phone, "Not you?")
    expect(phone.get_by_text("Continue as Ann")).to_be_visible()
    begin(phone, link, "Bo")
    expect(phone.locator(".score")).to_have_text(["–"] * 5)
    press(phone, "Not you?")
    press(phone, "Continue as Ann")
    expect(phone.locator(".score")).to_have_text([str(score) for score in SCORES])
    assert list(store.roster(code)) == ["Ann", "Bo"]


@pytest.mark.parametrize(
    ("address", "fault", "message"),
    [
        ("**/audio/0", "stalls", "slow to answer"),
        ("**/trial.js", "stalls", "didn't arrive"),
        ("**/taker.js", "fails", "didn't arrive"),
    ],
)
def test_a_request_that_stalls_or_fails_is_announced_and_tried_again(
    server, store, code, phone, address, fault, message
):
    store.join(code, "0" * 32, "Ann")
    phone.add_init_script(f"localStorage.setItem('ubss/{code}', JSON.stringify({{token: '0'.repeat(32)}}))")
    # Every text that the page ever shows, since the message goes by itself.
    shown = []
    phone.expose_function("note", shown.append)
    phone.add_init_script(
        "new MutationObserver(() => note(document.body?.innerText ?? ''))"
        ".observe(document, {subtree: true, childList: true})"
    )
    requests = []

    def spoil_the_first(route):
        requests.append(route)
        if len(requests) > 1:
            route.continue_()
        elif fault == "fails":
            route.abort()

    phone.route(address, spoil_the_first)
    phone.goto(f"{server}/t/{code}", wait_until="commit")
    expect(phone.get_by_text("Set the level")).to_be_visible()
    assert any(message in text for text in shown)
    expect(phone.get_by_text(message)).to_be_hidden()

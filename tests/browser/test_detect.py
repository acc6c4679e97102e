import pytest
from playwright.sync_api import expect

from tests.browser.driving import STEREO, note_each_frame, settle

# The camera that is really in use, not the one that the figure asks for
EYE = "plot => Object.values(plot._fullLayout.scene._scene.getCamera().eye)"


def plot(page, name):
    return page.locator(f'.ubss-plot[data-key="detect-{name}"]')


def press_on_epsilon(page, key):
    page.get_by_role("slider", name="ε").press(key)
    return settle(page)


def test_the_cameras_turn_together_and_hold_while_epsilon_moves(visit):
    page = visit("/detect")
    everything, picked = plot(page, "all"), plot(page, "picked")
    start, box = picked.evaluate(EYE), everything.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 290, box["y"] + 160, steps=3)
    page.mouse.up()
    settle(page)
    turned = everything.evaluate(EYE)
    assert turned != pytest.approx(start, abs=0.1)
    assert picked.evaluate(EYE) == pytest.approx(turned, abs=0.02)

    press_on_epsilon(page, "ArrowRight")
    expect(picked).to_contain_text("picked at ε = 0.015")
    for held in (everything, picked):
        assert held.evaluate(EYE) == pytest.approx(turned, abs=0.02)

    # The sweep runs in the browser, and leaves the camera and the setting alone.
    note_each_frame(page, "document.querySelector('[data-key=detect-picked]').layout.title.text")
    page.get_by_role("button", name="Sweep ε").click()
    page.wait_for_function("noted.size > 1")
    expect(page.get_by_role("button", name="Sweep ε")).to_be_visible()
    expect(picked).to_contain_text("picked at ε = 0.015")
    assert picked.evaluate(EYE) == pytest.approx(turned, abs=0.02)


def test_an_epsilon_that_picks_nothing_is_refused_at_the_slider(visit):
    page = visit(f"/detect?{STEREO}&seconds=0.3&snr_db=10&epsilon=0.1")
    press_on_epsilon(page, "Home")
    expect(page.get_by_role("alert").filter(has_text="Raise it to about")).to_be_visible()
    expect(plot(page, "picked")).to_contain_text("picked at ε = 0.1")
    assert "epsilon=0.1" in page.url


def expect_scrolling(page, pixels):
    page.wait_for_function(f"document.querySelector('[data-testid=stMain]').scrollTop > {pixels}")
    settle(page)


def test_the_wheel_scrolls_the_page_and_a_turned_cloud_can_be_reset(visit):
    page = visit("/detect?seconds=1")
    cloud = plot(page, "all")
    start = cloud.evaluate(EYE)
    cloud.hover()
    page.mouse.down()
    page.mouse.move(400, 300, steps=3)
    page.mouse.up()
    settle(page)
    assert cloud.evaluate(EYE) != pytest.approx(start, abs=0.1)
    cloud.get_by_label("Reset the view").click()
    cloud.hover()
    page.mouse.wheel(0, 200)
    expect_scrolling(page, 100)
    for held in cloud, plot(page, "picked"):
        assert held.evaluate(EYE) == pytest.approx(start, abs=0.02)


def test_on_a_phone_a_swipe_scrolls_past_a_cloud_or_turns_it(visit):
    page = visit("/detect?seconds=1", 390, 800, has_touch=True, is_mobile=True)
    cloud, touch = plot(page, "all"), page.context.new_cdp_session(page)

    def swipe(across, down):
        x, y = 200, cloud.bounding_box()["y"] + 200
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            finger = {"x": x + across * step / 5, "y": y + down * step / 5}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)

    start = cloud.evaluate(EYE)
    swipe(100, 0)
    turned = cloud.evaluate(EYE)
    assert turned != pytest.approx(start, abs=0.1)
    swipe(0, -150)
    expect_scrolling(page, 80)
    assert cloud.evaluate(EYE) == pytest.approx(turned, abs=0.02)

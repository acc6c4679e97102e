import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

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
    page.get_by_role("button", name="Sweep ε").click()
    expect(picked).not_to_contain_text("ε = 0.015")
    expect(page.get_by_role("button", name="Sweep ε")).to_be_visible()
    expect(picked).to_contain_text("picked at ε = 0.015")
    assert picked.evaluate(EYE) == pytest.approx(turned, abs=0.02)


def test_an_epsilon_that_picks_nothing_is_refused_at_the_slider(visit):
    page = visit("/detect?matrix=1,0.7,0.2,-0.5_0.2,0.7,1,0.8&seconds=0.3&snr_db=10&epsilon=0.1")
    press_on_epsilon(page, "Home")
    expect(page.get_by_role("alert").filter(has_text="Raise it to about")).to_be_visible()
    expect(plot(page, "picked")).to_contain_text("picked at ε = 0.1")
    assert "epsilon=0.1" in page.url

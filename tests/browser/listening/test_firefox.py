"""The listener's way in stock Firefox, which Playwright can't drive. Marionette is Firefox's own remote."""

import os
import shutil

import numpy as np
import pytest

from tests.browser.listening.steps import HEARD, SPY
from tests.listening.making import free_port

# Without a sound card, Firefox never starts Web Audio's clock.
PREFERENCES = {"media.cubeb.force_mock_context": True}
THUMB_PIXELS = 24


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on PATH")
    from marionette_driver.marionette import Marionette

    log = str(tmp_path / "firefox.log")
    driver = Marionette(bin=path, headless=True, port=free_port(), prefs=PREFERENCES, gecko_log=log)
    try:
        driver.start_session({"timeouts": {"implicit": 60_000}})
        yield driver
    finally:
        driver.cleanup()


def test_a_mushra_test_is_taken_by_ear_with_a_reload(firefox, server, store, code):
    def find(path):
        return firefox.find_element("xpath", path)

    def press(label):
        find(f"//button[not(@disabled) and (.='{label}' or @aria-label='{label}')]").click()

    def run(script):
        return firefox.execute_script(script, sandbox=None)

    def drag(number, score):
        slider = find(f"//input[@aria-label='Score of sound {number}']/..")
        from_middle = round((slider.rect["width"] - THUMB_PIXELS) * (score - 50) / 100)
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=slider).pointer_down()
        mouse.pointer_move(from_middle, 0, origin=slider).pointer_up().perform()

    firefox.navigate(f"{server}/t/{code}")
    find("//input[@id='pseudonym']").send_keys("Zoë")
    for label in ("Start", "Play the sound", "The level is comfortable"):
        press(label)

    given = []
    for stage, button in [("Training", "Begin the test"), ("Trial 1", "Submit"), ("Trial 2", "Submit")]:
        find(f"//p[starts-with(., '{stage}')]")
        run(SPY)
        press("Play Reference")
        reference, *hidden = np.array(run(f"return ({HEARD})(6)"))
        twin = np.abs(hidden - reference).max(axis=1).argmin()
        given.append([100 if place == twin else 10 + 15 * place for place in range(5)])
        for number, score in enumerate(given[-1], 1):
            press(f"Play {number}")
            drag(number, score)
        find("//button[@class='primary' and not(@disabled)]")
        firefox.refresh()
        press(button)
    find("//h1[.='Thank you']")

    responses = store.responses(code)
    assert [list(response.answer.scores) for response in responses] == given[1:]
    assert [(response.pseudonym, response.ratings["reference"]) for response in responses] == [
        ("Zoë", 100)
    ] * 2

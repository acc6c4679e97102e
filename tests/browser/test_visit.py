"""Controls, the address, links and the pin all show one visit, whatever path led there."""

import re

from playwright.sync_api import expect

from tests.browser.driving import (
    STEREO,
    choose,
    expect_slider,
    go_to,
    press,
    score,
    settle,
    shared_link,
    slide,
    type_into,
)

# `forgetMe()` drops the connection, and the next one doesn't ask for its Streamlit session. To the page that
# is a server which was restarted, or which it couldn't reach for two minutes.
FORGETTABLE = """window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(url, protocols.slice(0, 2));
        window.forgetMe = () => this.close();
    }
}"""


def cell(page):
    return page.get_by_label("Ch 2, source 1", exact=True)


def test_controls_show_the_settings_that_run_on_every_page(visit):
    page = visit(f"/mix?{STEREO}&seconds=0.5&overlap=0.75&snr_db=33")
    expect_slider(page, "Noise", "33 dB")
    expect_slider(go_to(page, "Detect"), "Window length", "32 ms")
    expect_slider(go_to(page, "Separate"), "Window length", "32 ms")
    slide(page, "Window length", "ArrowRight")
    page.get_by_role("button", name="More settings").click()
    expect(page.get_by_role("radio", name="75%")).to_be_checked()
    page.keyboard.press("Escape")

    press(go_to(page, "Mix"), "Sparse")
    expect(go_to(page, "Learn").get_by_label("Use the true matrix", exact=True)).to_be_checked()
    page.get_by_role("link", name="Next: use the densities").click()
    expect(page).to_have_title("Separate · ubss")
    expect(settle(page).get_by_label("Use the true matrix", exact=True)).to_be_checked()
    expect_slider(page, "Window length", "64 ms")
    press(page, "Undo")
    expect(page.get_by_label("Use the true matrix", exact=True)).not_to_be_checked()


def test_back_leaves_the_page_and_undo_takes_back_a_reset(visit):
    page = go_to(visit(f"/?{STEREO}&seconds=0.5&method=pinv"), "Mix")
    for entry in "-0.8", "-0.9":
        type_into(page, "Ch 2, source 1", entry)
    page.get_by_role("button", name="Reset", exact=True).dblclick()
    expect(cell(page)).to_have_value("0.378")
    press(settle(page), "Undo")
    expect(cell(page)).to_have_value("-0.9")
    page.go_back()
    expect(page).to_have_title("Home · ubss")
    expect(page).to_have_url(re.compile("-0.9"))


def test_the_scene_and_the_pin_outlast_the_servers_memory_of_them(visit):
    page = visit(f"/mix?{STEREO}&seconds=0.5&method=pinv", script=FORGETTABLE)
    type_into(press(page, "Pin"), "Ch 2, source 1", "-0.9")
    page.evaluate("forgetMe()")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()  # so this is a new Streamlit session
    go_to(page, "Home")
    expect(page.get_by_text("Changed: matrix.")).to_be_visible()
    expect(cell(go_to(page, "Mix"))).to_have_value("-0.9")


def test_a_link_from_explore_gives_the_senders_form_and_point(visit):
    form = "view-seeds=1&view-window_ms=16,64&view-methods=l1&view-methods=pinv"
    page = visit(f"/explore?seconds=0.5&{form}", has_touch=True)
    expect(page.get_by_text("4 of 4 runs")).to_be_visible()
    settle(page).locator(".ubss-plot .point").nth(1).tap(force=True)
    heard = page.get_by_test_id("stMarkdown").filter(has_text="first seed")
    expect(heard).to_contain_text("l1 at Window length (ms) = 64")
    sent = heard.inner_text()
    go_to(go_to(page, "Mix"), "Explore")

    other = visit(shared_link(page))
    expect(other.get_by_test_id("stMarkdown").filter(has_text="first seed")).to_have_text(sent)
    expect(other.locator(".legendtext")).to_have_text(["l1", "pinv"])
    other.get_by_role("button", name="Clear all").click()
    expect(other.get_by_test_id("stAlertContentError")).to_contain_text("No method is chosen")
    expect(other).to_have_url(re.compile("view-methods=(&|$)"))


def test_the_pin_keeps_the_result_on_the_page_and_names_its_method(visit):
    page = visit("/learn?seconds=1&method=pinv&compared=l1,mask")
    learned = score(page)
    go_to(press(page, "Pin"), "Separate")
    headings = [f"Before: ggd-mmse, SIR {learned} dB", f"After: pinv, SIR {score(page)} dB"]
    expect(page.locator(".ubss-group")).to_have_text(headings)
    choose(page, "Method", "ggd-mmse")
    expect(page.get_by_text("Pinned: ggd-mmse")).to_be_visible()

    press(go_to(press(page, "Unpin"), "Compare"), "Pin")
    compared = page.locator(".st-key-compare .ubss-note").all_inner_texts()[2:]
    slide(page, "Window length", "Home")
    expect(page.locator(".st-key-pinned .ubss-label")).to_have_text(["l1", "mask", "l1", "mask"])
    notes = page.locator(".st-key-pinned .ubss-note").all_inner_texts()
    assert notes[:2] == compared != notes[2:]

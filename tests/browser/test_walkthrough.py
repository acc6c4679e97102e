"""The main path through the app, as a visitor takes it."""

import pytest
from playwright.sync_api import expect

import app
from tests.browser.driving import go_to, note_each_frame, press, score, slide, type_into

BRIEF = "?seconds=2"
LISTEN = """() => {
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target) {
        if (target instanceof AudioDestinationNode)
            connect.call(this, window.ear ??= this.context.createAnalyser());
        return connect.apply(this, arguments);
    };
}"""
# In one go, as soon as there is sound, so that the sound can't end first.
SWITCH_WHEN_HEARD = """() => {
    const samples = new Float32Array(2048);
    window.ear?.getFloatTimeDomainData(samples);
    if (!samples.some(sample => Math.abs(sample) > 0.01)) return false;
    const { player } = document.querySelector('.ubss-player');
    const [began, before] = [player.context.currentTime, player.position];
    document.querySelector('[title="Male Italian"]').click();
    return [before, player.position, player.context.currentTime - began, player.switcher.current];
}"""
STEPS_DRAWN = "document.querySelector('.ubss-plot[data-key=em-curves]').data[0].y.shape"


def notes(page):
    return page.locator(".ubss-note").all_inner_texts()


@pytest.mark.parametrize("name", list(app.PAGES)[1:])
def test_every_page_opens_by_its_address(visit, name):
    page = visit(f"/{name.replace('_', '-')}{BRIEF}")
    expect(page).to_have_title(f"{app.PAGES[name]} · ubss")
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)


def test_sound_plays_and_switching_keeps_the_position(visit):
    page = visit("/")
    page.evaluate(LISTEN)
    page.get_by_label("Position").fill("0.25")
    page.get_by_title("Channel 2").click()
    before, after, elapsed, current = page.wait_for_function(SWITCH_WHEN_HEARD).json_value()
    assert before >= 2 and after == pytest.approx(before, abs=elapsed + 0.1) and current == 4


def test_a_sound_shows_the_number_that_plays_it_even_on_a_silenced_iphone(visit):
    page = visit(f"/{BRIEF}", script="navigator.audioSession = { type: 'auto' }")
    card = page.get_by_title("Male Italian")
    page.keyboard.press(card.locator("kbd").inner_text())
    expect(card).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("navigator.audioSession.type") == "playback"


def test_an_edited_matrix_survives_page_switches_and_travels_in_the_link(visit):
    page = visit(f"/{BRIEF}")
    original = notes(page)
    go_to(page, "Mix")
    type_into(page, "Ch 2, source 1", "abc")
    expect(page.get_by_text("Row 2, column 1 of the matrix")).to_be_visible()
    type_into(page, "Ch 2, source 1", "-0.9")
    go_to(page, "Home")
    assert notes(page) != original
    other = visit(page.url)
    assert notes(other) == notes(page)
    expect(go_to(other, "Mix").get_by_label("Ch 2, source 1")).to_have_value("-0.9")


def test_a_broken_link_names_its_field(visit):
    expect(visit("/mix?epsilon=-3").get_by_test_id("stAlertContentError")).to_contain_text("epsilon")


def test_learn_opens_on_a_start_from_which_em_has_far_to_go(visit):
    page = go_to(visit(f"/{BRIEF}"), "Learn")
    names = ["Female English", "Male Italian", "Female French", "Male English Reader"]
    expect(page.locator("[data-key=em-curves] .legendtext")).to_have_text([*names, "True, never seen"])
    for heading in page.locator(".st-key-grid-start [data-testid=stCaptionContainer] p").all():
        assert heading.evaluate("p => p.scrollWidth <= p.clientWidth")
    learned = score(page)
    assert score(slide(page, "After iteration", "Home")) < learned - 5
    assert score(visit(page.url)) == score(page)

    page.get_by_text("Show the code").click()
    page.get_by_role("tab", name="step by step").click()
    expect(page.get_by_role("tabpanel").filter(visible=True)).to_contain_text("def most_likely_beta")


def test_em_is_drawn_as_it_runs_from_the_visitors_start(visit):
    page = visit("/learn?v=1&seconds=2.0")  # such a link means the library's own start
    expect(page.get_by_label("β, source 2")).to_have_value("4")
    type_into(page, "β, source 1", "-0.5")
    assert "beta_init=-0.5" in page.url
    note_each_frame(page, f"+{STEPS_DRAWN}")
    learned = score(press(page, "Run EM"))
    assert page.evaluate("Math.min(...noted)") < 13 == page.evaluate(f"+{STEPS_DRAWN}")
    assert score(slide(page, "After iteration", "Home")) < learned - 2


def test_compare_says_whom_a_warning_is_about_and_its_remedy_works(visit):
    starved = "sources=sounds/bell,sounds/car,sounds/airplane,sounds/train&epsilon=0.003"
    page = visit(f"/compare{BRIEF}&{starved}&own_matrices=true&compared=l1,mask,pinv")
    warning = page.get_by_test_id("stAlertContentWarning")
    expect(warning).to_contain_text("l1, pinv used the matrix from ssd")
    press(page, "Give every method the matrix from local-pca")
    expect(warning).to_have_count(0)

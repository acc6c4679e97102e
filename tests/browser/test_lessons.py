from playwright.sync_api import expect

from tests.browser.driving import go_to, settle
from ubss_core.studio.lessons import LESSONS


def test_a_lesson_folds_its_answer_and_opens_its_scene(visit):
    page, lesson = visit("/lessons"), LESSONS["noise"]
    page.get_by_text(lesson.title).click()
    expect(page.get_by_role("heading", name=lesson.question)).to_be_visible()
    expect(page.locator(".ubss-label")).to_have_text(list(lesson.scenes))
    expect(page.get_by_text(lesson.answer)).to_be_hidden()
    settle(page).get_by_text("The answer").click()
    expect(page.get_by_text(lesson.answer)).to_be_visible()

    page.get_by_role("button", name="Open “10 dB SNR”").first.click()
    expect(page.get_by_role("heading", name="Before and after")).to_be_visible()
    expect(page.get_by_text(lesson.look)).to_be_visible()
    assert "/detect" in page.url and "snr_db=10" in page.url
    note = settle(page).locator(".st-key-lesson-note").bounding_box()
    assert note["y"] + note["height"] < page.locator("[data-key=detect-picked]").bounding_box()["y"]

    page.go_back()
    expect(page).to_have_title("Lessons · ubss")
    expect(settle(page).get_by_role("heading", name=lesson.question)).to_be_visible()
    expect(go_to(page, "Mix").get_by_text(lesson.look)).to_have_count(0)


def test_the_lesson_on_em_opens_em(visit):
    page = visit("/lessons?view-lesson=5+·+A+bad+start+for+EM&view-paper=2006:+exponents")
    page.get_by_role("button", name="Open “Bad start, 1 step”").first.click()
    expect(page.get_by_label("σ², source 1")).to_have_value("100")

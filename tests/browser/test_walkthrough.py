"""The main path through the app, as a visitor takes it."""

import json
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import app
from tests.browser.driving import choose, go_to, settle, type_into
from ubss_core import files, score
from ubss_core.scenes.matrices import table_1

BRIEF = "?seconds=2"
LISTEN = """() => {
    const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (target) {
        if (target instanceof AudioDestinationNode)
            connect.call(this, window.ear ??= this.context.createAnalyser());
        return connect.apply(this, arguments);
    };
}"""
HEARD = """() => {
    const samples = new Float32Array(2048);
    window.ear?.getFloatTimeDomainData(samples);
    return samples.some(sample => Math.abs(sample) > 0.01);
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
    page.wait_for_function(HEARD)
    before, after, current = page.evaluate("""() => {
        const { player } = document.querySelector('.ubss-player');
        const before = player.position;
        document.querySelector('[title="Male Italian"]').click();
        return [before, player.position, player.switcher.current];
    }""")
    assert before >= 2 and after == pytest.approx(before, abs=0.1) and current == 4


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


def test_em_is_drawn_as_it_runs_from_the_visitors_start(visit):
    page = type_into(visit(f"/learn{BRIEF}"), "β, source 1", "-0.5")
    assert "beta_init=-0.5" in page.url
    page.get_by_role("button", name="Run EM").click()
    page.wait_for_function(f"+{STEPS_DRAWN} < 13")
    page.wait_for_function(f"+{STEPS_DRAWN} === 13")
    metric = settle(page).get_by_test_id("stMetricValue")
    learned = float(metric.inner_text().split()[0])
    page.get_by_role("slider", name="After iteration").press("Home")
    settle(page)
    assert float(metric.inner_text().split()[0]) < learned - 2


def test_a_pinned_result_stands_beside_the_new_one(visit):
    page = visit(f"/separate{BRIEF}")
    pinned = page.get_by_test_id("stMetricValue").inner_text()
    page.get_by_role("button", name="Pin").click()
    choose(settle(page), "Method", "pinv")
    new = page.get_by_test_id("stMetricValue").inner_text()
    assert new != pinned
    expect(page.locator(".ubss-group")).to_have_text([f"Before: SIR {pinned}", f"After: SIR {new}"])


def test_an_uploaded_recording_comes_back_as_a_zip(visit, speech, tmp_path):
    path = tmp_path / "é *x* <img src=x> :red[y] www.example.com.flac"
    soundfile.write(path, (table_1(3) @ speech.sources[:3]).T, 16_000)
    page = visit(f"/mix{BRIEF}")
    page.get_by_text("Use your own audio").click()
    page.locator("[class*=st-key-upload-recording] input").set_input_files(path)
    expect(page.get_by_text("fits instantaneous mixing")).to_be_visible()
    named = settle(page).get_by_test_id("stMarkdown").filter(has_text="2 channels")
    assert path.name in named.inner_text().replace("\u2060", "") and not named.locator("a, img").count()
    expect(visit(page.url).get_by_test_id("stAlertContentError")).to_contain_text("doesn't travel")

    go_to(page, "Separate").get_by_role("button", name="Separate the whole file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download 3 sources").click()
    ZipFile(download.value.path()).extractall(tmp_path)
    sources, rate = files.read_sources(sorted(tmp_path.glob("source_*.wav")))
    assert rate == 16_000 and np.min(score(speech.sources[:3], sources).source_sir) > 9
    assert json.loads((tmp_path / "report.json").read_text())["method"] == "wiener-net"


def test_uploaded_sources_of_other_rates_join_the_scene(visit, speech, tmp_path):
    paths = [tmp_path / "fast.ogg", tmp_path / "short.wav", tmp_path / "letter.m4a"]
    soundfile.write(paths[0], speech.mixtures[:2].T, 22_050)
    soundfile.write(paths[1], speech.sources[1, :9_000], 8_000)
    paths[2].write_text("Dear reader")
    page = visit(f"/mix{BRIEF}")
    page.get_by_text("Use your own audio").click()
    uploader = page.locator("[class*=st-key-upload-sources] input")
    uploader.set_input_files(paths[2])
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("letter.m4a is damaged, or not audio")
    settle(page)
    uploader.set_input_files(paths[:2])
    for name in "fast", "short", "Female French", "Male English Reader":
        expect(page.locator(f".ubss-track[title='{name}']")).to_be_visible()
    assert page.evaluate("document.querySelector('.ubss-player').player.sounds.rate") == 22_050

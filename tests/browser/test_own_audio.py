"""Uploads, pasted matrices and downloads."""

import json
from zipfile import ZipFile

import numpy as np
import soundfile
from playwright.sync_api import expect

import ubss_core as ubss
from tests.browser.driving import (
    STEREO,
    download,
    expect_slider,
    go_to,
    paste,
    press,
    settle,
    slide,
    type_into,
    upload,
)
from ubss_core import files
from ubss_core.scenes import links
from ubss_core.scenes.matrices import table_1
from ubss_core.studio import stages

BRIEF = f"?{STEREO}&seconds=2"


def test_a_whole_recording_is_separated_whatever_is_clicked_meanwhile(visit, speech, tmp_path):
    path = tmp_path / "é *x* <img src=x> :red[y] www.example.com.flac"
    soundfile.write(path, (table_1(3) @ speech.sources[:3]).T, 16_000)
    page = upload(visit(f"/mix{BRIEF}"), "recording", path)
    expect(page.get_by_text("fits instantaneous mixing")).to_be_visible()
    named = page.get_by_test_id("stMarkdown").filter(has_text="2 channels")
    assert path.name in named.inner_text().replace("\u2060", "") and not named.locator("a, img").count()

    go_to(page, "Separate").get_by_role("button", name="Separate the whole file").click()
    page.get_by_test_id("stButtonGroup").get_by_text("Source 2").click()
    button = page.get_by_role("button", name="3 sources in mono")
    expect(button).to_be_visible()
    page.reload()
    settle(page)
    ZipFile(download(page, button).path()).extractall(tmp_path)
    sources, rate = files.read_sources(sorted(tmp_path.glob("source_*.wav")))
    assert rate == 16_000 and np.min(ubss.score(speech.sources[:3], sources).source_sir) > 9
    assert json.loads((tmp_path / "report.json").read_text())["method"] == "wiener-net"


def test_an_excerpt_can_move_and_grow_again_after_a_refused_upload(visit, speech, tmp_path):
    three, two = table_1(3) @ speech.sources[:3], table_1(3)[:, :2] @ speech.sources[:2, :40_000]
    soundfile.write(tmp_path / "mono.wav", three[0], 16_000)
    soundfile.write(tmp_path / "fewer.wav", np.hstack([three, two]).T, 16_000)
    page = upload(visit(f"/mix{BRIEF}"), "recording", tmp_path / "mono.wav")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("mono.wav is mono")
    upload(page, "recording", tmp_path / "fewer.wav")
    expect_slider(page, "Length", "5.5 s")
    slide(slide(page, "Length", "ArrowLeft"), "Length", "ArrowLeft")
    expect_slider(page, "Length", "2 s")

    type_into(go_to(page, "Learn"), "β, source 3", "2")
    slide(go_to(page, "Mix"), "Start of the excerpt", "End")
    expect(go_to(page, "Learn").locator(".st-key-grid-start input")).to_have_count(4)
    slide(go_to(page, "Mix"), "Length", "End")
    expect(page.locator(".ubss-clock")).to_contain_text("/ 5.5 s")


def test_uploaded_sources_outlast_a_reload_and_reach_nobody_else(visit, speech, tmp_path):
    paths = [tmp_path / "fast.ogg", tmp_path / "short.wav", tmp_path / "letter.m4a"]
    soundfile.write(paths[0], speech.mixtures[:2].T, 22_050)
    soundfile.write(paths[1], speech.sources[1, :9_000], 8_000)
    paths[2].write_text("Dear reader")
    page = upload(visit(f"/mix{BRIEF}"), "sources", paths[2])
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("letter.m4a")
    type_into(upload(page, "sources", paths[:2]), "Ch 2, source 1", "-0.9")
    page.reload()
    names = ["fast", "short", "Female French", "Male English Reader"]
    expect(page.locator(".ubss-label")).to_contain_text(names)
    assert page.evaluate("document.querySelector('.ubss-player').player.sounds.rate") == 22_050

    other = visit(page.url)
    expect(other.get_by_test_id("stAlertContentError")).to_contain_text("doesn't travel")
    assert not other.locator(".ubss-track").count()
    other.locator("[class*=st-key-upload-missing] input").set_input_files(paths[1])
    expect(other.get_by_test_id("stAlertContentError")).to_contain_text("1 of its sources")
    press(settle(other), "Go on with demo clips")
    expect(other.locator(".ubss-label")).to_contain_text(["Female English", *names[1:]])
    expect(other.get_by_label("Ch 2, source 1")).to_have_value("-0.9")


def test_a_matrix_is_pasted_into_the_grid_or_shown_before_it_is_used(visit):
    page = paste(visit(f"/mix{BRIEF}"), "Ch 1, source 3", "0,25\t-1\r\n2\t3\r\n")
    cells = page.locator(".st-key-grid-matrix input")
    assert [cell.input_value() for cell in cells.all()] == ["1", "0.7", "0.25", "-1", "0.2", "0.7", "2", "3"]
    paste(page, "Ch 2, source 4", "1\t2")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("1 × 2")

    page.get_by_role("button", name="Paste or load").click()
    page.get_by_label("Cells from a spreadsheet").fill("[1 0.5 0; 0 0.5 1]")
    press(page, "Read it")
    expect(page.get_by_text("2 channels × 3 sources")).to_be_visible()
    expect(cells).to_have_count(8)
    press(page, "Use this matrix")
    expect(cells).to_have_count(6)


def test_a_download_is_the_source_that_it_is_named_after(visit):
    # With so few points the matrix is poor, and the separator's order isn't the page's.
    link = {
        "sources": "sounds/bell,sounds/car,sounds/airplane,sounds/train",
        "epsilon": "0.001",
        "method": "l1",
    }
    outcome = stages.run(links.from_query(link))
    assert list(outcome.scores.order) != [0, 1, 2, 3]
    page = visit(links.with_query("/separate", link))
    moved = int(np.flatnonzero(outcome.scores.order != np.arange(4))[0])
    for kind, signals in ("estimate", outcome.scores.matched), ("original", outcome.scene.sources):
        file = download(page, page.locator(f".st-key-download-{kind}-{moved} button:visible"))
        assert file.suggested_filename == f"{outcome.names[moved]} {kind}.wav"
        np.testing.assert_allclose(soundfile.read(file.path())[0], signals[moved], atol=1e-4)

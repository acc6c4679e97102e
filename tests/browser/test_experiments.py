"""Papers, Explore, Geometry, the 2006 half of Learn, and the report."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import ubss_core as ubss
from tests.browser.driving import choose, download, press, settle, shown_code, type_into
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.experiments.report import report_html


def traces(page, key):
    return page.locator(f".ubss-plot[data-key='{key}']").evaluate("plot => plot.data")


def table_from(page, button):
    own = page.get_by_test_id("stDownloadButton").get_by_role("button", name=button)  # a plot has one too
    return pd.read_csv(download(page, own).path())


def printed(page):
    """Geometry's vectors and matrices."""
    bodies = [
        text.split("{bmatrix}")[1] for text in page.locator(".st-key-printed annotation").all_text_contents()
    ]
    return [np.array([re.findall(r"-?[\d.]+", row) for row in body.split(r"\\")], float) for body in bodies]


def test_papers_opens_on_verdicts_runs_in_full_and_plays_the_rivals(visit, capsys):
    page = visit("/papers")
    expect(page.locator(".claims .recorded b")).to_have_text(
        [c.verdict for c in recorded_claims()["2009-fig5"]]
    )
    expect(page.locator(".claims .live b")).to_have_count(5)
    assert [trace["name"] for trace in traces(settle(page), "2009-fig5-0")] == [
        "ggd-mmse",
        "focuss",
        "l1",
        "pinv",
    ]
    page.get_by_role("combobox", name="Experiment").fill("2006 Fig. 3")
    page.get_by_role("option", name="2006 Fig. 3").click()
    expect(page.locator(".ubss-label")).to_have_text(["Channel 1", "True source", "ggd-map", "l1", "pinv"])
    found = settle(page).locator(".claims .live").evaluate("cell => cell.lastChild.textContent")
    assert found in shown_code(page, capsys)
    page.get_by_role("button", name="Run all 20 trials").click()
    page.get_by_role("radiogroup", name="Source").locator("label").nth(1).click()  # it goes on regardless
    expect(page.get_by_text("Live full run: 20 trials")).to_be_visible()
    assert table_from(settle(page), "This experiment's CSV")["trial"].nunique() == 20


def test_explore_fills_in_stops_and_loads_a_picked_point(visit, capsys):
    page = visit("/explore?v=1&seconds=2")
    expect(page.get_by_text("36 of 36 runs")).to_be_visible()
    table = table_from(settle(page), "CSV")
    mean = table.query("window_ms == 64 and method == 'l1'")["sir_db"].mean()
    assert f"{mean:.6f}" in shown_code(page, capsys)
    page.locator(".ubss-plot .point").nth(3).click(force=True)
    picked = table.query("window_ms == 64 and method == 'l1' and seed == 0")["sir_db"].item()
    expect(page.get_by_text(f"SIR {picked:.1f} dB")).to_be_visible()
    expect(page.locator(".ubss-track")).to_have_count(7)
    press(settle(page), "Use these settings on all pages")
    assert {"window_ms=64.0", "method=l1"} <= set(page.url.split("&"))

    choose(page, "Vary", "Single-source threshold ε")
    type_into(page, "Values", "1e-12, 0.01")
    expect(page.get_by_text("6 of 12 runs failed")).to_be_visible()
    type_into(page, "Values", "1:2:5000")
    expect(page.get_by_test_id("stAlert")).to_contain_text("1 to 50 values")
    page.get_by_label("Values", exact=True).fill("0.001:1:50")
    page.keyboard.press("Enter")
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Go on")).to_be_visible()
    assert len(table_from(settle(page), "CSV")) < 300


def test_geometry_follows_the_sliders_and_its_code_gives_its_numbers(visit, capsys):
    page = visit("/geometry")
    expect(page.get_by_role("heading", name="The mean beats the mode")).to_be_visible()
    assert {"Row space", "Solutions", "True s"} <= {
        trace.get("name") for trace in traces(page, "source-space")
    }
    x, matrix, *_, truth = printed(page)
    assert matrix @ truth == pytest.approx(x, abs=0.02) and x.any()
    page.get_by_role("slider", name="Shape β of the sources").press("Home")
    expect(page.get_by_role("heading", name="l1 fails on sub-Gaussian sources")).to_be_visible()
    l2, l1, mode, mean = traces(settle(page), "answers")[0]["x"]
    assert l1 < min(l2, mode) < mean
    assert str(mean)[:6] in shown_code(page, capsys)


def test_learn_shows_the_2006_exponents_and_columns(visit):
    page = visit("/learn?v=1&seconds=2")
    page.get_by_text("2006: exponents").click()
    assert len(traces(settle(page), "directions-2006")) == 4
    page.get_by_role("button", name="Load the paper's sub-Gaussian scene").click()
    expect(page).to_have_url(re.compile("natural-gradient"))
    assert len(traces(settle(page), "directions-2006")) == 6  # three learned, three true
    assert len(traces(page, "exponents-2006")[0]["y"]) == 3


def test_the_report_draws_every_figure_and_asks_no_host(browser, tmp_path):
    results = list(ubss.reproduce("2009-fig8", "2006-fig3", quick=True, jobs=1).values())
    path = tmp_path / "report.html"
    path.write_text(report_html(results), encoding="utf-8")
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        expect(page.locator(".plot-container")).to_have_count(sum(len(result.figures) for result in results))
        expect(page.locator(".claims .own b")).to_have_text([c.verdict for r in results for c in r.claims])
    assert not faults


def test_a_new_figure_never_rebuilds_its_plot(visit):
    """Two rebuilds at once would set each other off for ever."""
    count_builds = """new MutationObserver(changes => changes.forEach(({ target, addedNodes }) => {
        if (target.matches?.('.ubss-plot')) target.builds = (target.builds ?? 0) + addedNodes.length;
    })).observe(document, { childList: true, subtree: true })"""
    page = visit("/explore?seconds=2.5", script=count_builds)
    expect(page.get_by_test_id("stMain").get_by_role("button", name="Stop")).to_have_count(0)
    assert settle(page).evaluate("document.querySelector('.ubss-plot').builds") == 1

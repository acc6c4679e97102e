"""A plug-in's methods in Compare, Explore and a listening test, and an evaluation's report."""

import pytest
from playwright.sync_api import expect

import ubss_core as ubss
from tests.browser.driving import choose, go_to, press, settle
from tests.browser.test_experiments import table_from
from tests.research.making import MATRIX, PLUGIN, write_case
from tools.server import running_app

BROKEN = '@ubss.separator("broken")\ndef broken(x, rate, n_sources):\n    return x\n'


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "mine.py"
    path.write_text(PLUGIN.format(gain=1) + BROKEN)
    return path


@pytest.fixture(scope="module")
def server(browser, plugin):
    with running_app(plugin.parent, plugin) as (address, _):
        yield address


def test_a_plugin_is_compared_swept_edited_and_listened_to(visit, plugin):
    def swept():
        expect(page.get_by_text("2 of 2 runs")).to_be_visible()
        return table_from(settle(page), "CSV").set_index("method")["sir_db"]

    sweep = "view-methods=mine&view-methods=pinv&view-window_ms=32&view-seeds=1"
    page = visit(f"/compare?v=2&seconds=2&compared=mine,broken,pinv&{sweep}")
    expect(page.get_by_test_id("stAlert").filter(has_text="broken returned the shape")).to_be_visible()
    expect(page.locator(".ubss-label").filter(has_text="mine")).to_be_visible()
    go_to(page, "Explore")
    assert (before := swept())["mine"] == pytest.approx(before["pinv"])

    plugin.write_text(PLUGIN.format(gain="np.tri(4)").replace("* np.linalg", "@ np.linalg"))
    go_to(go_to(page, "Geometry"), "Explore")
    assert swept()["mine"] < before["mine"] - 1

    choose(page, "Vary", "Reverberation time (s)")
    expect(page.get_by_text("its sources in a room")).to_be_visible()
    expect(page.get_by_text("4 of 4 runs")).to_be_visible()  # pinv alone: mine needs a matrix
    assert table_from(settle(page), "CSV")["sdr_db"].notna().all()

    go_to(page, "Listening test")
    page.get_by_text("ABX: can a difference be heard?").click()
    expect(settle(page).get_by_test_id("stMultiSelect").last).to_contain_text("mine")
    press(page, "Create the test")
    expect(page.get_by_text("broken failed: mine.py no longer defines it")).to_be_visible()


def test_an_evaluations_report_draws_and_plays_and_asks_no_host(browser, tmp_path, speech):
    write_case(tmp_path / "&lt;case", speech.sources[:3, :16_000], MATRIX)
    ubss.evaluate(tmp_path / "&lt;case", "l1", tmp_path / "out", jobs=1)
    address = (tmp_path / "out" / "report.html").as_uri()
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:")) or faults.append(request.url),
        )
        page.goto(address)
        expect(page.get_by_role("heading", name="Evaluation on &lt;case")).to_be_visible()
        expect(page.locator(".point")).to_have_count(6)
        player = page.get_by_label("l1, source 2")
        assert (
            player.evaluate(
                "a => new Promise(done => { a.onloadedmetadata = () => done(a.duration); a.load() })"
            )
            == 1
        )
    assert not faults

"""The pages' Python, without a browser."""

from html import escape
from pathlib import Path
from threading import Event, Thread
from urllib.parse import parse_qs

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import app
from pages.ui import belongings
from pages.ui.state import Tab
from ubss_core import Settings, sdr_of_images
from ubss_core.base.paths import APP_ROOT
from ubss_core.base.progress import no_progress
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.scenes import resizing
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.matrices import table_1
from ubss_core.scenes.sources import CLIPS
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import editing, stages
from ubss_core.studio.queues import Queue
from ubss_core.studio.visit import EM_2009, ICA, Visit

BRIEF = Settings().changed(seconds=1.5, n_iter=3, compared=["l1", "mask", "oracle-mask"])
ROOM = BRIEF.changed(
    sources=BRIEF.sources[:3],
    room=LAYOUTS["sisec"].room(3),
    method="cacgmm",
    compared=["cacgmm", "duet"],
    seconds=1,
)
SCENE_PAGES = ["home", "mix", "detect", "learn", "separate", "compare"]


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    # Links between pages are relative to app.py, and the entry script is elsewhere.
    monkeypatch.setattr(
        "streamlit.elements.widgets.button.get_main_script_directory", lambda _: str(APP_ROOT)
    )
    monkeypatch.setattr("pages.ui.warm_up.start", lambda: None)
    monkeypatch.setenv("UBSS_DATA_DIR", str(tmp_path))


def opened(page, settings=BRIEF, uploads=(), link=None, view=None):
    visit = AppTest.from_file(str(Path(__file__).with_name("pages_entry.py")), default_timeout=120)
    if link:
        visit.session_state.link = (parse_qs(link), page)
    else:
        visit.session_state.tab = Tab(Visit(settings, view or {}))
    visit.session_state.owner = "tester"
    for upload in uploads:
        belongings._shelf.put("tester", upload.key, upload, upload.samples.nbytes)
    if page != "home":
        visit.run().switch_page(str(APP_ROOT / "pages" / f"{page}.py"))
    assert not visit.run().exception
    assert visit.title
    return visit


SCENES = {
    "stereo with noise": BRIEF.changed(matrix=table_1(4), snr_db=20),
    "fewer sources than channels": BRIEF.changed(**resizing.with_source_count(BRIEF, 2)),
    "the largest": BRIEF.changed(sources=CLIPS[:8], matrix=np.eye(8) + 0.2, seconds=0.5, epsilon=0.5),
    "synthetic, in time": BRIEF.changed(
        **editing.with_set(BRIEF, "sub- and super-Gaussian"), seconds=0.25, epsilon=0.2
    ),
    "a dead channel": BRIEF.changed(matrix=[[0] * 4, *table_1(4).tolist()], own_matrices=True),
    "a room": ROOM,
    "an array, taken for a pan-pot mix": ROOM.changed(
        room=LAYOUTS["array"].room(3).changed(reverberation=0),
        mixing_method="local-pca",
        method="l1",
        compared=["l1"],
    ),
    "ICA, short of a channel": BRIEF.changed(method="fastica", seconds=0.5, epsilon=0.1),
}


@pytest.mark.parametrize("page", SCENE_PAGES)
@pytest.mark.parametrize("scene", SCENES)
def test_pages_show_results_for_any_scene(page, scene):
    assert not opened(page, SCENES[scene]).error


@pytest.mark.parametrize("page", [page for page in app.PAGES if page != "listening_test"])
def test_pages_work_without_ground_truth(page, speech):
    upload = Upload("<b>*mine*.wav", speech.mixtures[:, :24_000], 16_000)
    settings = BRIEF.changed(**editing.with_recording(upload) | {"method": "l1", "true_matrix": True})
    assert not opened(page, settings, [upload]).error


def recorded_in_a_room():
    """By two recorders, of which one was started half a second late."""
    first, second = stages.build_scene(ROOM.changed(seconds=2.5)).mixtures
    upload = Upload("two phones", np.array([first[:-8000], second[8000:]]), 16_000)
    return BRIEF.changed(**editing.with_recording(upload)), upload


def test_a_recording_of_a_room_gets_the_method_for_rooms():
    assert recorded_in_a_room()[0].method == "room-net"


@pytest.mark.parametrize("page", SCENE_PAGES)
def test_pages_work_for_a_recording_of_a_room(page):
    settings, upload = recorded_in_a_room()
    assert not opened(page, settings.changed(method="cacgmm", compared=["cacgmm", "mask"]), [upload]).error


@pytest.mark.parametrize("part", [EM_2009, "2006: exponents", "The network's stages", ICA])
def test_every_part_of_learn_takes_a_room(part):
    assert not opened("learn", ROOM.changed(n_iter=1, seconds=0.5), view={"paper": (part,)}).error


def test_each_kind_of_scene_comes_back_as_it_was_left():
    visit = opened("mix", ROOM.changed(method="mask"))
    for kind in "matrix", "recording", "room":
        assert not visit.button_group("mix-kind").set_value(kind).run().exception
        assert visit.session_state["mix-kind"] == kind
    assert visit.session_state.tab.visit.settings.room == ROOM.room


@pytest.mark.parametrize(
    ("page", "cells", "message"),
    [
        ("mix", {"matrix-1-2": ""}, "Row 2, column 3"),
        ("mix", {"matrix-0-0": "abc"}, "not a number"),
        ("mix", {f"matrix-{row}-1": "0" for row in range(3)}, "all zeros"),
        ("mix", {f"matrix-{row}-{column}": "1" for row in range(3) for column in (0, 1)}, "parallel"),
        ("learn", {"start-0-1": "-1"}, "above −1"),
        ("learn", {"start-1-0": "0"}, "above 0"),
    ],
)
def test_a_bad_cell_gets_a_message_and_the_settings_stay(page, cells, message):
    visit = opened(page)
    for key, text in cells.items():
        visit.text_input(f"{page}-{key}").set_value(text)
    assert message in visit.run().error[0].value.replace("\\", "")
    assert visit.session_state.tab.visit.settings == BRIEF
    assert all(visit.text_input(f"{page}-{key}").value == text for key, text in cells.items())


@pytest.mark.parametrize("page", ["home", "detect", "learn", "separate"])
def test_an_epsilon_that_picks_nothing_is_explained(page):
    visit = opened(page, BRIEF.changed(epsilon=1e-12, snr_db=20))
    assert "ε" in visit.error[0].value
    assert visit.session_state.tab.visit.settings.epsilon == 1e-12


@pytest.mark.parametrize(
    ("page", "link", "values"),
    [
        (
            "explore",
            "view-first=SNR+%28dB%29&view-snr_db=10%2C+20&view-second=EM+iterations&view-n_iter=1"
            "&view-methods=ggd-mmse&view-methods=l1&view-seeds=1&view-shuffle=false",
            {
                "first": "snr_db",
                "snr_db": "10, 20",
                "methods": ["ggd-mmse", "l1"],
                "seeds": 1,
                "shuffle": False,
            },
        ),
        (
            "geometry",
            "view-sample=100&view-shape=%E2%88%920.9+%28nearly+uniform%29&view-variance=0.05",
            {"sample": 100, "shape": -0.9, "variance": 0.05},
        ),
        ("learn", "view-paper=2006%3A+exponents", {"paper": "2006: exponents"}),
        (
            "geometry",
            "view-sample=nan&view-shape=7&view-variance=",
            {"sample": 19, "shape": 2, "variance": 1},
        ),
    ],
)
def test_a_version_1_link_sets_a_pages_own_controls(page, link, values):
    visit = opened(page, link=f"v=1&seconds=0.5&epsilon=0.1&{link}")
    assert {name: visit.session_state[f"{page}-view-{name}"] for name in values} == values


@pytest.mark.parametrize(
    "poor",
    [
        BRIEF.changed(method="pinv"),
        BRIEF.changed(method="l1", snr_db=0, true_matrix=True, matrix=np.eye(4) + 0.5),
        ROOM.changed(method="wiener-nmf", mixing_method="local-pca"),
    ],
)
def test_applying_the_advice_gains_what_it_promised(poor, monkeypatch):
    before = stages.diagnose(poor)
    visit = opened("separate", poor)
    monkeypatch.setattr(
        "pages.sections.diagnosis._ask", lambda: None
    )  # a second diagnosis would only cost time
    next(button for button in visit.button if button.label == "Apply it").click().run()
    after = stages.run(visit.session_state.tab.visit.settings)
    truth = [after.scene.truth.image(i) for i in range(len(after.names))]
    gained = sdr_of_images(truth, after.separation.images).clip(max=40).mean() - before.sdr
    assert gained == pytest.approx(before.change.gain, abs=0.2) and gained > 1


def test_compares_table_holds_scores_and_nothing_else():
    columns = list(opened("compare").dataframe[0].value)
    assert columns == ["Method", "SIR (eq. 28)", "SDR", "SIR", "SAR", "ε_A", "Time"]


def test_a_preset_replaces_earlier_edits():
    visit = opened("mix")
    visit.text_input("mix-matrix-0-0").set_value("2,75").run()
    assert visit.session_state.tab.visit.settings.matrix[0][0] == 2.75
    next(button for button in visit.button if "Table 1" in button.label).click().run()
    np.testing.assert_allclose(visit.session_state.tab.visit.settings.matrix, table_1(4), atol=1e-4)
    assert visit.text_input("mix-matrix-0-0").value == "0.866"


def test_a_visitor_who_must_wait_is_shown_their_place(monkeypatch):
    queue, free, began, bars = Queue(1), Event(), Event(), []
    monkeypatch.setattr(stages, "QUICK", queue)

    def occupy(progress):
        began.set()
        free.wait(120)

    def bar(self, value, text):
        bars.append(text)
        free.set()

    Thread(target=queue.result, args=("another's", occupy, no_progress)).start()
    began.wait()
    monkeypatch.setattr("streamlit.delta_generator.DeltaGenerator.progress", bar)
    assert not opened("home", BRIEF.changed(method="pinv", seed=1702)).error
    assert "You are **number 1** in the queue" in bars[0]


def test_papers_shows_the_recorded_verdicts_before_any_trial_has_run(monkeypatch):
    free = Event()
    monkeypatch.setattr("ubss_core.studio.papers.result_of", lambda *_: free.wait(120) and None)
    visit = opened(
        "papers", link="view-experiment=2009+Fig.+10+·+Does+single-source+detection+withstand+noise?"
    )
    free.set()
    table = next(html.proto.body for html in visit.get("html") if "Recorded full run" in html.proto.body)
    assert all(escape(claim.ours) in table for claim in recorded_claims()["2009-fig10"])

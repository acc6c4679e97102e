"""The floor plan, the mixing desk, the recorder and the downloads of figures."""

import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import download, expect_slider, press, settle, slide
from ubss_core import Settings
from ubss_core.scenes import links
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import SETS
from ubss_core.studio import stages

ROOM = Settings().changed(
    sources=SETS["speech"][:3], room=LAYOUTS["spaced"].room(3), seconds=2, method="cacgmm"
)

# `heard()` is the power in the left and right of whatever goes to the loudspeakers.
EARS = """const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
    if (target instanceof AudioDestinationNode) {
        const split = connect.call(this, new ChannelSplitterNode(this.context));
        window.ears = [0, 1].map(side => connect.call(split, new AnalyserNode(this.context), side));
    }
    return connect.apply(this, arguments);
};
window.heard = () => (window.ears ?? []).map(ear => {
    const samples = new Float32Array(2048);
    ear.getFloatTimeDomainData(samples);
    return samples.reduce((sum, sample) => sum + sample ** 2, 0);
});"""

# A device whose two channels are tones at `window.tones`. It notes what was asked of it.
DEVICE = """navigator.mediaDevices.getUserMedia = async (asked) => {
    window.asked = asked.audio;
    const context = new AudioContext(), both = new ChannelMergerNode(context, { numberOfInputs: 2 });
    window.tones.forEach((frequency, side) => {
        const tone = new OscillatorNode(context, { frequency });
        tone.connect(new GainNode(context, { gain: 0.25 })).connect(both, 0, side);
        tone.start(context.currentTime + 0.1);
    });
    return both.connect(new MediaStreamAudioDestinationNode(context)).stream;
};"""


def piece(page, name):
    return page.get_by_role("button", name=f"{name}, at")


def drag(page, name, across, down):
    box = piece(page, name).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across, y + down, steps=4)
    page.mouse.up()
    return settle(page)


def test_a_source_is_moved_by_mouse_keys_and_touch_and_refused_outside_the_walls(visit):
    page = visit(links.to_link("/mix", ROOM), has_touch=True)
    scores, voice = page.locator(".st-key-room-separated .ubss-note"), piece(page, "Male Italian")
    before = scores.all_inner_texts()
    drag(page, "Male Italian", -60, 0)
    expect(scores).not_to_have_text(before)
    voice.press("Shift+ArrowUp")
    expect(page).to_have_url(re.compile(r"_1\.\d+%2C2\.95%2C1\.3_"))

    place = voice.get_attribute("aria-label")
    drag(settle(page), "Male Italian", 0, -400)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("Source 2, at")
    expect(voice).to_have_attribute("aria-label", place)

    box, touch = voice.bounding_box(), page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", "touchMove", "touchMove"]):
        finger = {"x": box["x"] + 15 + 20 * step, "y": box["y"] + 15 + 15 * step}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(voice).not_to_have_attribute("aria-label", place)
    press(settle(page), "Undo")
    expect(voice).to_have_attribute("aria-label", place)

    slide(page, "Reverberation time", "End")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("can reverberate for")
    expect_slider(page, "Reverberation time", "0.2 s")


def test_the_desk_is_heard_at_once_and_its_downloads_follow_it(visit):
    page, outcome = visit(links.to_link("/separate", ROOM), script=EARS), stages.run(ROOM)
    page.get_by_label("Solo Male Italian").click()
    page.get_by_label("Gain of Male Italian").fill("-6")
    page.locator(".ubss-desk .ubss-play").click()
    page.wait_for_function("heard().length && heard().every(power => power > 1e-3)")
    page.get_by_label("Pan of Male Italian").fill("1")
    page.wait_for_function("heard()[0] < 1e-9 && heard()[1] > 1e-3")
    expect(page).to_have_url(re.compile("view-desk=-6%2C1%2C0%2C1"))

    page.reload()
    expect(settle(page).get_by_label("Solo Male Italian")).to_have_attribute("aria-pressed", "true")
    left, right = soundfile.read(download(page, page.get_by_role("button", name="Remix")).path())[0].T
    np.testing.assert_allclose(
        [left, right], np.outer([0, 10**-0.3], outcome.image(1).sum(axis=0)), atol=1e-4
    )
    archive = ZipFile(download(page, page.get_by_role("button", name="Stems")).path())
    sounds = [soundfile.read(archive.open(name))[0].T for name in archive.namelist() if ".wav" in name]
    np.testing.assert_allclose(sum(sounds), outcome.scene.mixtures, atol=1e-5)

    page.locator(".st-key-separate").get_by_title("Mixture").click()
    assert page.locator(".st-key-separate .ubss-player").first.evaluate(
        "root => root.player.sounds.tracks.map(track => track.width)"
    ) == [2, 2, 2, 2]


def test_the_recorder_refuses_mono_at_once_and_keeps_two_channels_apart(visit):
    page = visit("/mix?view-kind=recording", script=DEVICE)
    page.evaluate("window.tones = [500, 500]")
    page.get_by_role("button", name="● Record").click()
    expect(page.locator(".ubss-recorder").get_by_role("alert")).to_contain_text("mono")
    untouched = ("echoCancellation", "noiseSuppression", "autoGainControl")
    assert [page.evaluate(f"asked.{name}") for name in untouched] == [False] * 3

    page.evaluate("window.tones = [500, 800]")
    page.get_by_role("button", name="● Record").click()
    page.get_by_role("button", name=re.compile(r"Stop and use it \([1-9]")).click()
    expect(page.get_by_text(re.compile("Recorded at .*: 2 channels"))).to_be_visible()
    sound, rate = soundfile.read(download(settle(page), page.get_by_role("button", name="Save all")).path())
    peaks = np.abs(np.fft.rfft(sound.T)).argmax(axis=1) * rate / len(sound)
    assert peaks == pytest.approx([500, 800], abs=15)


def test_figures_download_for_slides_with_their_data(visit):
    page = visit("/detect?seconds=1")

    def saved(key, button):
        plot = page.locator(f"[data-key={key}]")
        plot.hover()
        return download(page, plot.get_by_label(button)).path()

    picture = Image.open(saved("detect-picked", "Download as PNG"))
    assert picture.width >= 2000 and len(picture.convert("RGB").getcolors(1 << 24)) > 50
    assert "truly hold one source" in saved("detect-yield", "Download as SVG").read_text()
    table = pd.read_csv(saved("detect-errors", "Download the data"))
    drawn = page.locator("[data-key=detect-errors]").evaluate("plot => plot.data[0]")
    assert list(table)[1] == "x: ε"
    np.testing.assert_allclose(table.iloc[:, 1:].T, [drawn["x"], drawn["y"]], rtol=1e-6)


def test_home_plays_a_room_with_one_click(visit):
    page = visit("/?seconds=1", script=EARS)
    page.get_by_role("button", name="Hear a room").click()
    page.wait_for_function("heard().some(power => power > 1e-3)")
    expect(page.get_by_title("Female French")).to_have_attribute("aria-pressed", "true")  # the tour's end

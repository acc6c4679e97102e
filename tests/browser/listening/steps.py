"""What listeners and teachers do, and what Web Audio is given to play."""

import csv

from playwright.sync_api import expect

from tests.browser.driving import settle
from ubss_core.files import wav_bytes

SPY = """
window.started = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
    started.push(this.buffer);
    start.apply(this, when);
};
"""
HEARD = """count => started.slice(-count).map(buffer => {
    const middle = buffer.length >> 1;
    return [...buffer.getChannelData(0).subarray(middle, middle + buffer.sampleRate / 10)];
})"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def begin(page, link, pseudonym):
    page.goto(link)
    page.get_by_label("Choose a pseudonym").fill(pseudonym)
    for name in ("Start", "Play the sound", "The level is comfortable"):
        press(page, name)
    expect(page.get_by_text("Training")).to_be_visible()


def create(page):
    press(page, "Create the test")
    link = page.get_by_role("heading", name="/t/")
    expect(link).to_be_visible()
    expect(page.locator("img[src^='data:image/png']")).to_be_visible()
    return link.inner_text()


def export(page):
    view(page, "Results")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with download.value.path().open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def rate_all(page, scores):
    page.get_by_label("Play Reference").click()
    for number, score in enumerate(scores, 1):
        page.get_by_label(f"Play {number}").click()
        page.get_by_label(f"Score of sound {number}").fill(str(score))
    expect(page.locator(".primary")).to_be_enabled()


def view(page, name):
    page.get_by_role("radio", name=name).click()
    return settle(page)


def wav(name, samples):
    return {"name": f"{name}.wav", "mimeType": "audio/wav", "buffer": wav_bytes(samples, 16_000)}


def upload(page, index, files):
    """Give the page's uploader number `index` a file or a list of them, and wait until they are listed."""
    listed = page.get_by_role("button", name="Remove", exact=True)
    wanted = listed.count() + (len(files) if isinstance(files, list) else 1)
    page.locator("input[type=file]").nth(index).set_input_files(files)
    expect(listed).to_have_count(wanted)
    settle(page)

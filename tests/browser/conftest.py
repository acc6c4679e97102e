"""A real server on loopback and Debian's Chromium."""

import os
import shutil

import pytest

from tests.browser.driving import PATIENCE_MS, follow_runs, settle
from tools.server import running_app

FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """The app's address."""
    with running_app(tmp_path_factory.mktemp("data")) as (address, _):
        yield address


@pytest.fixture
def visit(browser, server):
    """visit("/detect") opens an address in a new browser profile, and returns the settled page.

    `script` runs before the page's own.
    Afterwards, no page may have thrown, shown a traceback or contacted another host.
    """
    pages, faults = [], []

    def open_page(path, width=1280, height=720, script=None, **options):
        page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        follow_runs(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        local = (server, "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        if script:
            page.add_init_script(script)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(path if path.startswith("http") else server + path)
        pages.append(page)
        return settle(page)

    yield open_page
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.context.close()
    assert not faults

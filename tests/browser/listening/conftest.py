"""A server whose database the tests can reach, and a phone."""

import pytest

from tests.browser.driving import PATIENCE_MS, follow_runs
from tests.browser.listening.steps import SPY
from tests.listening.making import built
from tools.server import running_app
from ubss_core.listening.store import Store


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("listening"))


@pytest.fixture(scope="session")
def server(store):
    with running_app(store.path.parent) as (address, _):
        yield address


@pytest.fixture
def code(store):
    """Of a new MUSHRA test with two trials of five sounds."""
    return store.create(*built("quality", 2))


@pytest.fixture
def phone(browser):
    context = browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(SPY)
    faults = []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    yield follow_runs(context.new_page())
    context.close()
    assert not faults

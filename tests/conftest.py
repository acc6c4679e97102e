import sys

import pytest
from hypothesis import settings

import ubss_core as ubss
from ubss_core.base.threads import one_blas_thread
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def sharing_the_cores():
    with one_blas_thread():
        yield


@pytest.fixture(scope="session")
def speech():
    """Three seconds of four voices through eq. 29's matrix."""
    sources = ubss.load_sources(SETS["speech"][:4], 3)
    return ubss.Scene(ubss.mix(sources, EQ_29), 16_000, sources, EQ_29)


@pytest.fixture
def own_methods(monkeypatch):
    """Lets a test name methods and load plug-ins, and forgets them afterwards."""
    tables = ubss.SEPARATORS, ubss.MIXING_METHODS
    before = [dict(table) for table in tables]
    monkeypatch.setattr("ubss_core.plugins.loading._loaded", {})
    monkeypatch.setattr("sys.path", sys.path.copy())
    yield
    for table, rows in zip(tables, before, strict=True):
        table.clear()
        table.update(rows)

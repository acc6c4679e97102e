import pytest

from ubss_core.listening.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "data")

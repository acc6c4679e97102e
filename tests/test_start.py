"""How start.py chooses its Python."""

import os
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

import start

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-in Pythons are shell scripts")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Puts a stand-in for a Python on an otherwise empty PATH. The running one is 3.15."""

    def install(version, is_64_bit=True):
        path = tmp_path / f"python{version}"
        path.write_text(f"#!/bin/sh\necho {version} x86_64 {is_64_bit}\n")
        path.chmod(0o755)
        return str(path)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", install("3.15"))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(start.platform, "machine", lambda: "x86_64")
    return install


def test_the_running_python_is_used_if_it_will_do():
    assert start.supported_python() == [sys.executable]


def test_the_newest_supported_python_is_found(installed, monkeypatch):
    installed("3.12")
    installed("3.13", is_64_bit=False)
    installed("3.14")
    assert start.supported_python() == ["python3.14"]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert start.supported_python() == ["python3.12"]


def test_without_one_the_message_names_the_python_to_install(installed):
    installed("3.10")
    with pytest.raises(SystemExit, match=r"Install Python 3\.14"):
        start.supported_python()


def test_the_package_states_the_same_range(installed):
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = [f"3.{minor}" for minor in range(20, 7, -1)]
    assert list(SpecifierSet(project["requires-python"]).filter(versions)) == start.supported_versions(
        "arm64"
    )

"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from ubss_core import Stft
from ubss_core.base.paths import APP_ROOT
from ubss_core.scenes import links
from ubss_core.separators.base import Problem

PAGES = [APP_ROOT / "README.md", *sorted((APP_ROOT / "docs").glob("*.md"))]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?) *```", (APP_ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    return "\n".join(map(textwrap.dedent, blocks))


@pytest.mark.parametrize("page", ["docs/library.md", "docs/rooms.md", "docs/trust.md"])
def test_the_library_examples_run(page):
    exec(examples(page, "python"), {})


@pytest.mark.skipif(not shutil.which("bash"), reason="The examples are for bash")
@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("docs/library.md", {"source_3.wav", "report.html", "noise.csv"}),
        ("docs/rooms.md", {"image_2.wav", "stem_2.wav"}),
    ],
)
def test_the_command_line_examples_run(page, written, tmp_path):
    script = f'set -e\nubss() {{ "{sys.executable}" -m ubss_core.cli "$@"; }}\n{examples(page, "sh")}'
    subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(APP_ROOT)}, check=True
    )
    assert written <= {path.name for path in tmp_path.rglob("*")}


def test_the_example_separator_and_scene_work(speech):
    exec(examples("docs/architecture.md", "python"), names := {})
    sources = names["prepare"](Problem(speech.mixtures, speech.mixing, Stft())).apply(speech.mixtures)
    np.testing.assert_allclose(speech.mixing @ sources, speech.mixtures, atol=1e-10)
    assert links.from_json(examples("docs/app.md", "json")).snr_db == 20


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

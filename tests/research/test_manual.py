from pathlib import Path
from shlex import split

from tests.research.making import run
from tests.test_docs import examples
from ubss_core.listening.store import Store


def test_the_examples_for_researchers_run(tmp_path, monkeypatch, own_methods):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UBSS_DATA_DIR", "ratings")
    Path("mine.py").write_text(examples("docs/research.md", "py"))
    exec(examples("docs/research.md", "python"), {})
    for line in filter(None, examples("docs/research.md", "sh").splitlines()):
        run(*split(line, comments=True)[1:])
    exec(examples("docs/listening-tests.md", "python"), {})
    assert [test.design.kind for test in Store().tests()] == ["abx", "quality"]

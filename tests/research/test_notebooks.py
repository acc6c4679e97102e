"""Each homework runs in Jupyter as it is handed out, fails, and passes with the teacher's answer."""

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from ubss_core.base.paths import APP_ROOT

FOLDER = APP_ROOT / "notebooks"


def test_the_homework_can_be_done(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(APP_ROOT))
    answers, cells = (FOLDER / "solutions.py").read_text("utf-8"), []
    for path in sorted(FOLDER.glob("*.ipynb")):
        handed_out = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        (scoring,) = (cell.source for cell in handed_out if "score" in cell.metadata.get("tags", ()))
        cells += ["%reset -f", *(cell.source for cell in handed_out), answers, scoring]
    # One kernel for all three, since starting one takes as long as a homework.
    done = NotebookClient(new_notebook(cells=list(map(new_code_cell, cells))), timeout=300).execute()
    outputs = [output for cell in done.cells for output in cell.outputs]
    verdicts = [
        output.text.rpartition(". ")[2].strip() for output in outputs if output.get("name") == "stdout"
    ]
    assert verdicts == ["Not yet.", "Well done."] * 3
    shown = [output.data["text/html"] for output in outputs if "data" in output]
    assert sum("<audio" in html for html in shown) == 6 and not any(
        "NaN" in html[:2000] for html in shown if "<audio" not in html
    )

import json
from io import BytesIO

import numpy as np
import pytest
import soundfile

import ubss_core as ubss
from tests.listening.making import answer, built
from tests.research.making import RATE, run
from ubss_core.listening.store import Store


def test_arrays_and_results_in_any_order_become_a_test(speech, tmp_path):
    result = ubss.separate(speech.mixtures, RATE, mixing=speech.mixing[:, ::-1], method="l1")
    systems = {"l1": result, "mixed up": speech.sources[[2, 0, 3, 1]] + 0.1 * speech.mixtures[0]}
    code = ubss.listening.make_test(
        speech.sources, systems, RATE, kind="interference", data_dir=str(tmp_path)
    )
    design = Store(tmp_path).test(code).design
    assert len(design.excerpts) == 4 and min(min(e.sdr.values()) for e in design.excerpts) > 5
    assert design.excerpts[0].stimuli == ("reference", "l1", "mixed up", "anchor_interference")
    with pytest.raises(ubss.InputError, match="3 outputs for 4 references"):
        ubss.listening.make_test(speech.sources, {"short": speech.sources[:3]}, RATE, data_dir=tmp_path)
    assert "no answers" in repr(ubss.listening.results(code, data_dir=tmp_path))


def test_an_evaluation_becomes_a_test(cases):
    ubss.evaluate(cases, ["l1", "pinv"], "out", jobs=1)
    code = run(
        "listen", "out", "--kind", "abx", "--each-other", "--excerpts", 3, "--data-dir", "d"
    ).stdout.strip()
    design = Store("d").test(code).design
    assert {excerpt.name for excerpt in design.excerpts} == {
        "take 1: source 1",
        "take 2: source 2",
        "take 10: source 3",
    }
    assert design.pairs[0] == (0, "l1", "pinv") and design.n_trials == 30
    heard = soundfile.read(BytesIO(Store("d").stimulus(code, 0, "l1")))[0].T
    written = ubss.read_audio("out/outputs/l1/take 1/image_1.wav")[0]
    assert np.corrcoef(heard.ravel(), written.ravel())[0, 1] > 0.99
    assert "no method 'mask'" in run("listen", "out", "--method", "mask", status=1).stderr
    assert "holds no evaluation" in run("listen", cases, status=1).stderr


@pytest.mark.parametrize("kind", ["quality", "abx"])
def test_the_statistics_come_from_the_library_and_the_command_line(kind, tmp_path):
    store = Store(tmp_path)
    code = store.create(*built(kind, 1))
    for name, hidden, noisy in ("Ann", 100, 40), ("Bo", 95, 60), ("Cy", 20, 90):
        for position, trial in enumerate(store.join(code, name, name).trials):
            scores = [{"reference": hidden, "noisy": noisy}.get(sound, 10) for sound in trial.sounds[1:]]
            right = "A" if trial.sounds[2] == trial.sounds[0] else "B"
            store.submit(code, name, position, answer(choice=right) if kind == "abx" else answer(scores))
    found = ubss.listening.results(code, data_dir=tmp_path)
    printed = json.loads(run("ratings", code, "--json", "--data-dir", tmp_path).stdout)
    text = run("ratings", code, "--statistics", "--data-dir", tmp_path).stdout
    assert all(figure.data for figure in found.figures.values()) and found.figures
    if kind == "abx":
        assert list(found.tables["pairs"]["p"]) == [0.5**12] * 2
        assert len(printed["listeners"]) == 6 and "12 of 12" in text
    else:
        unscreened = ubss.listening.results(code, screening=False, data_dir=tmp_path)
        assert [
            one.tables["medians"].set_index("sound")["median"]["noisy"] for one in (found, unscreened)
        ] == [50, 60]
        assert printed["excluded"][0]["listener"] == "Cy" and "97.5" in text

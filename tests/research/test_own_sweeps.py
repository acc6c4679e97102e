from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import ubss_core as ubss
from tests.research.making import MATRIX, PLUGIN, RATE, least_norm, run
from ubss_core.experiments.sweeps import Sweep, with_a_room_for
from ubss_core.plots.sweeps import sweep_figure
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import stages
from ubss_core.studio.sweep_snippet import sweep_snippet

SHORT = ubss.Settings().changed(seconds=1)


def test_functions_are_swept_in_other_processes_and_a_failure_leaves_the_rest(own_methods):
    def ssd(mixtures, sample_rate, n_sources):
        return SHORT.matrix

    methods = [least_norm, "pinv", lambda x, rate, mixing: x, lambda x, rate, mixing: 1 / 0]
    table = ubss.sweep({"mixing_method": ["ssd", ssd]}, SHORT, methods=methods, seeds=1, jobs=2)
    assert list(table["mixing_method"].unique()) == ["ssd", "my-ssd"]
    by_method = table.groupby("method", sort=False).agg(list)
    assert by_method["sir_db"]["least_norm"] == pytest.approx(by_method["sir_db"]["pinv"])
    assert by_method["mixing_error"]["pinv"][1] < 1e-20 < by_method["mixing_error"]["pinv"][0]
    assert by_method["error"]["lambda-2"][0].startswith("lambda-2 failed: ZeroDivisionError")
    assert "least_norm" not in ubss.SEPARATORS and "my-ssd" not in ubss.MIXING_METHODS


def test_a_redefined_estimator_gives_new_results(own_methods):
    errors = []
    for slip in 0, 0.1:
        ubss.estimator("mine")(lambda x, rate, n, slip=slip: np.add(SHORT.matrix, slip))
        table = ubss.sweep({"snr_db": [30]}, SHORT, methods="pinv", mixing_method="mine", seeds=1, jobs=1)
        errors.append(table["mixing_error"].item())
    assert errors[0] < 1e-20 and errors[1] > 1e-3


def test_the_command_sweeps_own_files_with_a_plugin(cases):
    Path("mine.py").write_text(PLUGIN.format(gain=1))
    files = sorted((cases / "take 1").glob("source_*"))
    scene = ["--source", *files, "--matrix", cases / "take 1" / "matrix.csv", "--seconds", 1.5]
    methods = ["--plugin", "mine.py", "--method", "mine", "--vary", "mixing_method=local-pca,ssd"]
    run("sweep", *scene, *methods, "--seeds", 1, "--jobs", 1, "-o", "out.csv")
    sources = np.array([(signal := ubss.read_audio(file)[0][0]) / signal.std() for file in files])
    expected = ubss.score(sources, least_norm(MATRIX @ sources, RATE, MATRIX)).sir
    assert list(pd.read_csv("out.csv")["sir_db"]) == pytest.approx([expected] * 2, abs=0.05)
    (bars,) = Figure(sweep_figure(pd.read_csv("out.csv"))).data
    assert bars.x == ("local-pca", "ssd") and bars.y == pytest.approx([expected] * 2, abs=0.05)


def test_a_room_is_swept_with_methods_of_both_kinds_and_a_wall_fails_only_its_points():
    room = with_a_room_for(["distance"], SHORT)
    table = ubss.sweep({"distance": [1, 9]}, room, methods=["duet", "focuss"], seeds=2, shuffle=True, jobs=1)
    near, far = table[table["distance"] == 1], table[table["distance"] == 9]
    assert near["sdr_db"].nunique() == 4 and "mixing_error" not in table
    assert far["error"].str.contains("walls").all()
    with pytest.raises(ubss.InputError, match="walls"):
        Sweep.plan({"distance": [9]}, room)


@pytest.mark.parametrize("axis", [{"mixing_method": ["local-pca"]}, {"reverberation": [0.15]}])
def test_explores_code_gives_its_numbers(axis, speech, tmp_path, monkeypatch):
    own = Upload("mine", speech.sources[[3]], RATE)
    scene = with_a_room_for(axis, SHORT.changed(sources=(own.key, *SHORT.sources[:3]), start=1))
    plan, uploads = Sweep.plan(axis, scene, ["l1"], seeds=1), {own.key: own}
    monkeypatch.chdir(tmp_path)
    ubss.write_wav("sources.wav", stages.build_scene(scene, uploads).sources, RATE)
    exec(sweep_snippet(plan), names := {})
    shown = stages.sweep_figures(plan.settings_at(plan.points[0]), uploads)
    assert names["table"][plan.score].item() == pytest.approx(shown.sir_db, abs=1e-3)

"""Sweeps in the library and on the command line."""

from contextlib import suppress
from itertools import count
from math import factorial

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.cli import ubss as command_line
from ubss_core.cli.sweep import command
from ubss_core.experiments.sweeps import Sweep, with_a_room_for
from ubss_core.scenes import links
from ubss_core.scenes.axes import AXES, parse_values, set_on
from ubss_core.scenes.matrices import table_1
from ubss_core.signals.directions import angles, closest_pair
from ubss_core.studio import stages

SHORT = ubss.Settings().changed(seconds=1, method="l1")


def test_every_row_is_the_run_of_its_settings():
    vary, methods = {"snr_db": [40, 20], "n_sources": [4, 5]}, ["mask", "l1"]
    table = ubss.sweep(vary, SHORT, methods=methods, seeds=2, shuffle=True, jobs=1)
    assert len(table) == len(table.drop_duplicates("sir_db")) == 16
    plan = Sweep.plan(vary, SHORT, methods, 2, shuffle=True)
    for row in table.to_dict("records")[::5]:
        settings = plan.settings_at(row)
        assert (settings.snr_db, len(settings.sources)) == (row["snr_db"], row["n_sources"])
        assert stages.run(settings).scores.sir == pytest.approx(row["sir_db"])
    assert table.groupby("snr_db")["sir_db"].mean().is_monotonic_increasing


@pytest.mark.parametrize("name", AXES)
def test_every_axis_changes_the_score(name):
    method = "ggd-mmse" if name in ("beta_init", "variance_init", "n_iter") else "l1"
    ends = AXES[name].values[1], AXES[name].values[-1]
    scene = with_a_room_for([name], SHORT).changed(n_iter=1, method=method)
    table = ubss.sweep({name: ends}, scene, seeds=1, jobs=1)
    assert table["sdr_db" if scene.room else "sir_db"].nunique() == 2
    assert name in command.help


@given(st.floats(0.1, 90))
def test_the_angle_axis_sets_that_angle_and_keeps_the_rest(degrees):
    before, after = np.array(SHORT.matrix), np.array(set_on(SHORT, "angle", degrees).matrix)
    assert angles(after, after)[0, 1] == pytest.approx(degrees, abs=1e-5)
    np.testing.assert_allclose(np.linalg.norm(after, axis=0), np.linalg.norm(before, axis=0))
    np.testing.assert_array_equal(np.delete(after, 1, axis=1), np.delete(before, 1, axis=1))


def test_added_sources_are_new_and_apart():
    eight = set_on(SHORT, "n_sources", 8)
    assert len(set(eight.sources)) == 8
    assert closest_pair(np.array(eight.matrix))[2] > 15


def test_a_failed_point_keeps_its_message_and_the_rest_go_on():
    table = ubss.sweep({"epsilon": [1e-12, 0.01]}, SHORT, seeds=1, jobs=1)
    assert table["sir_db"].isna().tolist() == [True, False]
    assert "ε" in table["error"][0]
    stereo = SHORT.changed(matrix=table_1(4), true_matrix=True)  # column 3 is 90° from column 1
    assert ubss.sweep({"angle": [90, 40]}, stereo, seeds=1, jobs=1)["error"].astype(bool).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("vary", "options", "words"),
    [
        ({"snr_db": count()}, {}, "limit"),
        ({"snr_db": range(50), "angle": range(1, 51)}, {}, "limit"),
        ({"snr_db": [1]}, {"seeds": 10**12}, "limit"),
        ({"snr_db": [1]}, {"seeds": 0}, "seeds"),
        ({"snr_db": [1]}, {"methods": ["l2"]}, "Unknown method"),
        ({"snr_db": [np.nan]}, {}, "snr_db"),
        ({"snr_db": 5}, {}, "list"),
        ({"n_sources": [4, 9]}, {}, "2 to 8"),
        ({"n_iter": [10**9]}, {"methods": ["ggd-mmse"]}, "200"),
        ({"n_iter": [1]}, {}, "no effect"),
        ({"n_iter": [2.4]}, {"methods": ["ggd-mmse"]}, "whole numbers, not 2.4"),
        ({"window_ms": [1e9]}, {}, "512"),
        ({"spacing": [0.1]}, {}, "room scene"),
        ({"mixing_method": ["sd"]}, {}, "Unknown mixing_method"),
        ({"mixing_method": []}, {}, "No estimator"),
        ({"snr_db": [1]}, {"sources": ["no.wav", "none.wav"]}, "no file no.wav"),
        ({"snr_db": [1]}, {"sources": np.ones((2, 9000))}, "sample_rate"),
        ({"colour": [1]}, {}, "epsilon"),
        ({}, {}, "one or two"),
    ],
)
def test_bad_sweeps_are_refused_before_any_run(vary, options, words):
    with pytest.raises(ubss.InputError, match=words):
        ubss.sweep(vary, SHORT, progress=pytest.fail, **options)


@pytest.mark.parametrize("method", ["wiener-nmf", "pinv"])
def test_a_window_that_no_stage_uses_is_refused(method):
    vary = {"window_ms": [16, 64]}
    for scene in SHORT.changed(true_matrix=True), SHORT.changed(mixing_method="local-pca"):
        with pytest.raises(ubss.InputError, match="no effect"):
            Sweep.plan(vary, scene, [method])
        assert Sweep.plan(vary, scene, [method, "l1"]).points
    assert ubss.sweep(vary, SHORT, methods=[method], seeds=1, jobs=1)["mixing_error"].nunique() == 2  # by ssd


@given(st.integers(0, 1000), st.integers(3, 4))
def test_shuffling_deals_every_order_before_it_repeats_one(seed, n_sources):
    scene = set_on(SHORT, "n_sources", n_sources).changed(seed=seed)
    plan = Sweep.plan({"snr_db": [20]}, scene, seeds=factorial(n_sources), shuffle=True)
    matrices = [plan.settings_at(point).matrix for point in plan.points]
    assert matrices[0] == scene.matrix and len(set(matrices)) == factorial(n_sources)


def test_values_are_lists_or_ranges():
    assert parse_values("n_iter", "0:12:6") == (0, 2, 5, 7, 10, 12)
    assert parse_values("n_sources", "2:4:9") == (2, 3, 4)
    assert parse_values("snr_db", "0:20:3") == parse_values("snr_db", "0, 10 20") == (0, 10, 20)
    assert parse_values("epsilon", "0.001:0.1:3") == (0.001, 0.01, 0.1)


@given(
    st.sampled_from(list(AXES)),
    st.lists(st.sampled_from(["", "0", "-3", "2", "1e308", "nan", "x"]), max_size=4),
)
def test_any_text_gives_a_plan_or_a_refusal(name, parts):
    for separator in ":,":
        with suppress(ubss.InputError):
            assert Sweep.plan({name: parse_values(name, separator.join(parts))}).points


def test_the_command_sweeps_a_scene_file(tmp_path):
    scene, output = tmp_path / "scene.json", tmp_path / "out.csv"
    scene.write_text(links.to_json(SHORT))
    arguments = ["sweep", "--scene", str(scene), "--seeds", "1", "--jobs", "1", "-o", str(output), "--vary"]
    assert CliRunner().invoke(command_line, [*arguments, "epsilon=1e-12"]).exit_code == 1
    assert not output.exists()
    done = CliRunner().invoke(command_line, [*arguments, "epsilon=1e-12,0.01"])
    assert done.exit_code == 0
    assert "1 of 2 runs failed" in done.output
    assert pd.read_csv(output)["sir_db"][1] == pytest.approx(stages.run(SHORT).scores.sir)

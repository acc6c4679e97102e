"""The runner, the verdicts, and `ubss reproduce`."""

import os
import re
from dataclasses import replace
from functools import partial
from html import escape
from threading import Event

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import ubss_core as ubss
from ubss_core.cli import ubss as command_line
from ubss_core.cli.reproduce import command
from ubss_core.experiments.base import Measurement
from ubss_core.experiments.claims import lead
from ubss_core.experiments.full_run import recorded_claims
from ubss_core.experiments.mixing_2009 import EQ_30
from ubss_core.experiments.papers import EXPERIMENTS
from ubss_core.experiments.report import claims_html, report_files
from ubss_core.experiments.runner import in_parallel
from ubss_core.experiments.synthetic_2009 import TABLE_1_KURTOSES, table_1_sources
from ubss_core.plots.spread import summarise
from ubss_core.scenes.matrices import EQ_29


@pytest.fixture(scope="module")
def results():
    """One trial of every condition of the quick form."""
    with pytest.MonkeyPatch.context() as patch:
        for name, experiment in EXPERIMENTS.items():
            patch.setitem(EXPERIMENTS, name, replace(experiment, quick_trials=1))
        return ubss.reproduce(quick=True, jobs=1)


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two workers")
def test_results_arrive_as_they_are_done():
    first_may_end, shares = Event(), []
    tasks = [partial(first_may_end.wait, 20), lambda: "second"]
    results = in_parallel(tasks, jobs=2, threads=True, progress=shares.append)
    assert next(results) == (1, "second")
    first_may_end.set()
    assert list(results) == [(0, True)]
    assert shares == [0.5, 1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_raising_in_progress_stops_the_run():
    started = []

    def stop(done):
        raise KeyboardInterrupt

    tasks = [lambda: started.append(Event().wait(0.02))] * 500
    with pytest.raises(KeyboardInterrupt):
        list(in_parallel(tasks, threads=True, progress=stop))
    Event().wait(0.2)
    count = len(started)
    Event().wait(0.1)
    assert len(started) == count < 250


def test_intervals_are_students():
    values = np.random.default_rng(0).standard_normal(7)
    row = summarise(pd.DataFrame({"group": 0, "value": values}), ["group"], "value").iloc[0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row["mean"] - row["margin"], row["mean"] + row["margin"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gains", "at_least", "verdict"),
    [
        ([3.5, 3.5, 3.5], False, "reproduced"),
        ([3.5, 3.5, 3.5], True, "not reproduced"),
        ([6, 6, 6], False, "exceeded"),
        ([2, 2, 2], False, "not reproduced"),
        ([0, 0, 150], False, "not reproduced"),
    ],
)
def test_verdicts_on_a_lead_of_4_db(gains, at_least, verdict):
    assert lead("", pd.Series(gains), 4, at_least=at_least).verdict == verdict


def test_the_papers_example_has_the_error_that_we_judge_by():
    assert ubss.mixing_error(EQ_29, EQ_30) == pytest.approx(2.2e-4, rel=0.03)


def test_every_experiment_gives_a_table_claims_and_figures(results):
    assert list(results) == re.findall(r"200\d-\w+", command.help)
    assert len(results) == 11
    for name, text in report_files(list(results.values())).items():
        assert name == "report.html" or len(text.splitlines()) > 2
    for result in results.values():
        assert result.claims and result.figures
        assert not re.search(r"\b(nan|inf)\b", str(result.claims))


@pytest.mark.parametrize(
    ("name", "proposed", "column", "worse"),
    [
        ("2009-fig5", "ggd-mmse", "sir_db", -50),
        ("2009-table1", "ggd-mmse", "sir_db", -50),
        ("2009-fig8", "ssd", "mixing_error", 1),
        ("2009-fig9", "ssd", "mixing_error", 1),
        ("2009-fig10", "ssd", "mixing_error", 1),
        ("2009-fig11", "ggd-mmse", "sir_db", -50),
        ("2009-fig12", "ggd-mmse", "sir_db", -50),
        ("2006-fig2", "ggd-map", "sir_db", -50),
        ("2006-table2", "ggd-map", "sir_db", -50),
        ("2006-fig3", "ggd-map", "sir_db", -50),
    ],
)
def test_verdicts_follow_the_measurements(results, name, proposed, column, worse):
    def verdict(shift):
        table = results[name].table.copy()
        table.loc[table["method"] == proposed, column] += shift
        return EXPERIMENTS[name].judge(table)[0].verdict

    assert verdict(worse) == "not reproduced" != verdict(-worse)


def test_a_quick_form_shows_the_full_runs_verdict_on_each_claim(results):
    for result in results.values():
        assert [claim.paper for claim in result.full_claims] == [claim.paper for claim in result.claims]
    quick = results["2009-fig10"]
    assert quick.full_claims[2].verdict == "reproduced" != quick.claims[2].verdict
    assert escape(quick.full_claims[2].ours) in claims_html(quick)
    assert "Why a claim fails in the full run" in quick.notes


def test_the_recorded_verdicts_are_todays():
    """On an experiment that is cheap in full."""
    result = ubss.reproduce("2009-fig6", jobs=1)["2009-fig6"]
    assert [claim.verdict for claim in result.claims] == [c.verdict for c in recorded_claims()["2009-fig6"]]
    assert "full run</th>" not in claims_html(result)


def test_no_trial_repeats_anothers_column_order():
    orders = []
    spy = replace(EXPERIMENTS["2009-fig8"], trial=lambda order, rng: Measurement(orders.append(order) or []))
    for condition, number in spy.cases(quick=False):
        spy.run(condition, number, seed=0)
    assert orders[0] == [0, 1, 2, 3] and len(set(map(tuple, orders))) == spy.trials


def test_table_1s_sources_have_the_papers_kurtoses():
    found = np.array([ubss.kurtosis(table_1_sources(np.random.default_rng(seed))) for seed in range(50)])
    np.testing.assert_allclose(np.median(found, axis=0), TABLE_1_KURTOSES["true"], atol=0.15)
    np.testing.assert_allclose(found[:, 3], 8.53, atol=0.01)


def test_rivals_can_be_heard_with_the_scores_in_the_table(results):
    result = results["2009-fig11"]
    shown, rows = result.exhibits["speech"], result.table.query("set == 'speech' and matrix == 'own'")
    assert shown.sources.shape == (4, 60_000)
    heard = [ubss.sir(shown.sources, shown.estimates[method]) for method in rows["method"]]
    np.testing.assert_allclose(heard, rows["sir_db"], atol=1e-3)


def test_the_command_writes_what_the_library_computes_and_overwrites_nothing(results, tmp_path):
    arguments = ["reproduce", "--quick", "2009-fig8", "--jobs", "2", "-o", str(tmp_path)]
    assert CliRunner().invoke(command_line, arguments).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["2009-fig8.csv", "report.html"]
    written = pd.read_csv(tmp_path / "2009-fig8.csv").query("trial == 0")
    np.testing.assert_allclose(written["mixing_error"], results["2009-fig8"].table["mixing_error"], rtol=1e-3)
    again = CliRunner().invoke(command_line, arguments)
    assert again.exit_code == 1
    assert "--overwrite" in again.output


def test_an_unknown_experiment_is_refused(tmp_path):
    refused = CliRunner().invoke(command_line, ["reproduce", "fig5", "-o", str(tmp_path / "out")])
    assert refused.exit_code == 1
    assert "2009-fig5" in refused.output
    assert not list(tmp_path.iterdir())

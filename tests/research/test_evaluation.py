import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

import ubss_core as ubss
from tests.research.making import MATRIX, PLUGIN, RATE, least_norm, run
from ubss_core.evaluation.cases import find_cases, read_case
from ubss_core.files.tables import as_csv, as_latex, as_markdown
from ubss_core.image_criteria import CRITERIA


def sdr(result, method):
    return result.scores.query("method == @method")["sdr"].to_numpy()


def test_scores_statistics_and_files(cases):
    shutil.move(cases / "take 1", cases / "=a_&_b")
    (cases / "broken").mkdir()
    (cases / "broken" / "mix.wav").write_text("not audio")
    said = run("evaluate", cases, "--method", "l1", "pinv", "-o", "out", "--jobs", 1, status=3)
    assert "broken: There is no image_1" in said.stderr

    scores = pd.read_csv("out/scores.csv")
    assert list(scores) == ["case", "method", "source", "sdr", "isr", "sir", "sar"]
    assert list(scores["case"].unique()) == ["'=a_&_b", "take 2", "take 10"]
    case = read_case(cases / "take 2")
    direct = ubss.separate(case.mixtures, RATE, 3, method="l1")
    rows = scores.query("case == 'take 2' and method == 'l1'")
    np.testing.assert_allclose(rows["sdr"], ubss.sdr_of_images(case.images, direct.images), atol=1e-3)

    result = ubss.evaluate(cases, ["l1", "pinv"], "out", jobs=1)
    assert result.runs.query("case != 'broken'")["resumed"].all()
    assert list(result.summary.index) == ["l1", "pinv", "oracle-wiener", "do-nothing"]
    l1, pinv = (sdr(result, name).reshape(3, 3).mean(axis=1) for name in ("l1", "pinv"))
    low, high = stats.ttest_1samp(l1, 0).confidence_interval()
    assert list(result.summary.loc["l1", ["sdr", "sdr_margin"]]) == pytest.approx(
        [l1.mean(), (high - low) / 2]
    )
    assert result.comparisons["p"][0] == pytest.approx(stats.ttest_rel(l1, pinv).pvalue)
    assert result.figure.data[1].x == pytest.approx([l1.mean()])
    figure = f"{l1.mean():.1f} ± {(high - low) / 2:.1f}"
    report = Path("out/report.html").read_text("utf-8")
    assert figure in report and figure in Path("out/summary.md").read_text("utf-8") and figure in said.stdout
    assert figure.replace("±", r"$\pm$") in Path("out/summary.tex").read_text("utf-8")
    assert "=a_&amp;_b" in report and report.count("<audio") == 3 * (1 + 3 * 4)


def test_an_interrupted_run_resumes_and_a_changed_one_is_done_again(cases):
    def interrupt(done):
        if done > 0.4:
            raise KeyboardInterrupt

    def evaluated(**more):
        return ubss.evaluate(cases, "mine", "out", jobs=1, keep_audio=False, **more)

    Path("mine.py").write_text(PLUGIN.format(gain=1))
    ubss.load_plugin("mine.py")
    with pytest.raises(KeyboardInterrupt):
        evaluated(progress=interrupt)
    first = evaluated()
    assert 0 < first.runs["resumed"].sum() < 9

    Path("mine.py").write_text(PLUGIN.format(gain=0))
    ubss.load_plugin("mine.py")
    os.utime(cases / "take 2" / "mix.wav", (0, 0))
    second = evaluated()
    assert list(second.runs["resumed"]) == list(second.runs.eval("method != 'mine' and case != 'take 2'"))
    assert sdr(first, "mine").mean() > 3 and sdr(second, "mine") == pytest.approx(0)
    assert not evaluated(seed=1).runs.query("method == 'mine'")["resumed"].any()

    with pytest.raises(ubss.InputError, match="holds an evaluation of"):
        ubss.evaluate(cases / "take 2", "l1", "out")
    with pytest.raises(ubss.InputError, match="is an input"):
        ubss.evaluate(cases, output="out", outputs={"again": "out/outputs/mine"})


def test_own_methods_run_in_other_processes_where_a_crash_ends_only_its_run(cases):
    parent, gain = os.getpid(), 1
    fatal = read_case(cases / "take 2").mixtures

    def crashing(mixtures, sample_rate, mixing):
        assert os.getpid() != parent
        if np.array_equal(mixtures, fatal):
            os._exit(1)
        return least_norm(mixtures, sample_rate, mixing, gain)

    shutil.rmtree(cases / "take 10")
    Path("mine.py").write_text(PLUGIN.format(gain=1))
    ubss.load_plugin("mine.py")
    result = ubss.evaluate(cases, [crashing, "mine"], true_matrix=True, jobs=2)
    (problem,) = result.problems
    assert problem.startswith("take 2, crashing: Its process died")
    np.testing.assert_allclose(sdr(result, "crashing"), sdr(result, "mine")[:3])
    assert [row[0] for row in result.summary_cells()[1:3]] == ["mine", "crashing †"]


def test_other_systems_outputs_are_scored_in_any_order_and_form(cases):
    for folder in cases.iterdir():
        case = read_case(folder)
        for system in "stereo", "mono":
            (Path(system) / folder.name).mkdir(parents=True)
        for name, image in zip("cab", case.images, strict=True):
            soundfile.write(f"stereo/{folder.name}/{name}.flac", 0.9 * image.T, RATE, "PCM_24")
            ubss.write_wav(f"mono/{folder.name}/{name}.wav", -5 * image[0], RATE)
    shutil.rmtree("mono/take 2")
    said = run("evaluate", cases, "--outputs", "stereo", "x=mono", "-o", "out", "--jobs", 1, status=3)
    scores = pd.read_csv("out/scores.csv").groupby("method")["sdr"]
    assert scores.mean()["stereo"] == pytest.approx(20, abs=0.01) and scores.min()["x"] > 40
    assert "take 2, x: There is no folder" in said.stderr and "default" not in said.stdout


FAULTS = {
    "could be the mix": lambda case: shutil.copy(case / "mix.wav", case / "MIX.flac"),
    "no source_2": lambda case: (case / "source_2.wav").unlink(),
    "no matrix.csv": lambda case: (case / "matrix.csv").unlink(),
    "needs 2 rows": lambda case: (case / "matrix.csv").write_text("1 2\n3 4\n5 7"),
    "don't add up": lambda case: np.savetxt(case / "matrix.csv", 2 * MATRIX),
    "Cut them": lambda case: ubss.write_wav(case / "source_1.wav", np.ones(RATE), RATE),
    "damaged": lambda case: (case / "source_1.wav").write_text("words"),
    "limit is 8": lambda case: [(case / f"source_{i}.wav").touch() for i in range(4, 10)],
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_bad_case_says_what_is_wrong(cases, said):
    FAULTS[said](cases / "take 1")
    with pytest.raises(ubss.InputError, match=f"Nothing could be scored.\ntake 1: .*{said}"):
        ubss.evaluate(cases / "take 1", "pinv", jobs=1)


def test_a_case_past_its_limit_is_refused_before_any_decoding(cases, monkeypatch):
    monkeypatch.setattr("ubss_core.files.decoding._whole_sound", pytest.fail)
    monkeypatch.setattr("ubss_core.base.limits.MAX_CASE_VALUES", 6 * RATE)
    with pytest.raises(ubss.InputError, match="the limit here is 1 s"):
        read_case(cases / "take 1")


STRAYS = [".DS_Store", "._mix.wav", "notes.txt", "mix.wav.asd", "Thumbs.db"]
NAMES = st.sampled_from(
    ["mix.wav", "matrix.csv", "source_1.wav", "source_3.wav", "image_1.wav", "source_0.wav"]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(NAMES, NAMES), max_size=2), st.lists(st.sampled_from(STRAYS)))
def test_a_muddled_case_is_read_rightly_or_refused(cases, copies, strays):
    shutil.rmtree("muddled", ignore_errors=True)
    folder = Path(shutil.copytree(cases / "take 1", "muddled"))
    for origin, target in copies:
        (folder / target).write_bytes((folder / origin).read_bytes() if (folder / origin).exists() else b"")
    for name in strays:
        (folder / name).write_text("stray")
    try:
        case = read_case(folder)
    except ubss.InputError:
        assert copies
    else:
        np.testing.assert_allclose(case.images.sum(axis=0), case.mixtures, atol=1e-4)


@pytest.mark.parametrize("damage", [{"scores": 5}, {"scores": [[1]]}, {"warnings": None}, {"seconds": "x"}])
def test_a_damaged_record_is_run_again(cases, damage):
    first = ubss.evaluate(cases / "take 1", "pinv", "out", keep_audio=False, jobs=1)
    record = Path("out/outputs/pinv/take 1/run.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | damage))
    second = ubss.evaluate(cases / "take 1", "pinv", "out", keep_audio=False, jobs=1)
    assert list(second.runs["resumed"]) == [False, True, True]
    pd.testing.assert_frame_equal(first.scores, second.scores)


def test_results_that_lie_among_the_cases_hide_none(cases):
    (cases / "take 1" / "out").mkdir()
    (cases / "results" / "today").mkdir(parents=True)
    found = find_cases(cases, besides=[cases / "take 1" / "out", cases / "results" / "today"])
    assert [case.name for case in found] == ["take 1", "take 2", "take 10"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have no such names")
def test_a_name_that_is_no_text_is_refused(cases):
    odd = (cases / "take 1").rename(cases / os.fsdecode(b"caf\xe9"))
    assert "Rename it" in run("evaluate", cases, "-o", "out", status=1).stderr
    assert "Rename it" in run("separate", odd / "mix.wav", "-o", odd, status=1).stderr


def test_a_method_called_default_is_not_passed_over(cases):
    ubss.separator("default")(least_norm)
    with pytest.raises(ubss.InputError, match="another name"):
        ubss.evaluate(cases, "default")


@given(st.integers(2, 9), st.integers(0, 3), st.integers(0, 999))
def test_the_statistics_are_scipys_on_the_cases_that_both_finished(n_cases, n_failed, seed):
    rng = np.random.default_rng(seed)
    by_case = [rng.normal(10, 3, (2, rng.integers(1, 5))) for _ in range(n_cases + n_failed)]
    rows = [
        [f"case {case}", method, *[value] * 4]
        for case, figures in enumerate(by_case)
        for method, values in zip("ab", figures, strict=True)
        for value in values
        if method == "a" or case < n_cases
    ]
    scores = pd.DataFrame(rows, columns=["case", "method", *CRITERIA]).sample(frac=1, random_state=seed)
    runs = scores[["case", "method"]].drop_duplicates().assign(seconds=1, audio_seconds=2, error="")
    result = ubss.Evaluation(scores, runs, "", None)
    a, b = np.transpose([figures.mean(axis=1) for figures in by_case])
    high = stats.ttest_1samp(a, 0).confidence_interval().high
    assert list(result.summary.loc["a", ["sdr", "sdr_margin"]]) == pytest.approx([a.mean(), high - a.mean()])
    assert result.comparisons["p"][0] == pytest.approx(stats.ttest_rel(a[:n_cases], b[:n_cases]).pvalue)
    assert ("b †" in result.markdown) == (n_failed > 0)


def test_a_name_stays_text_in_each_kind_of_table():
    cells = [["Method", "SDR"], ["a_b|*c*\n$x$ & 5%", "1"]]
    assert r"a_b\|\*c\* \$x\$ \& 5%" in as_markdown(cells)
    assert r"a\_b\textbar{}{*}c{*} \$x\$ \& 5\% & 1" in as_latex(cells)
    assert as_csv(pd.DataFrame({"name": ["=1+1"], "sdr": [-1.5]})) == "name,sdr\n'=1+1,-1.5\n"


def test_several_recordings_get_a_results_folder_each(cases):
    Path("mine.py").write_text(PLUGIN.format(gain=1))
    quick = ["--method", "mine", "--plugin", "mine.py", "--sources", 3, "--stems"]
    run("separate", *cases.glob("*/mix.wav"), *quick, "-o", "each")
    assert json.loads(Path("each/take 2/report.json").read_text())["method"] == "mine"
    assert (
        "already exists" in run("separate", *cases.glob("*/mix.wav"), *quick, "-o", "each", status=1).stderr
    )

    images = sorted((cases / "take 10").glob("image_*"))
    said = run("score", "--json", "--reference", *images, "--estimate", *Path("each/take 10").glob("stem_*"))
    expected = ubss.evaluate(cases / "take 10", "pinv", jobs=1).scores.query("method == 'pinv'")
    for criterion in "sdr", "isr", "sir":
        scored = [row[criterion] for row in json.loads(said.stdout)["sources"]]
        np.testing.assert_allclose(scored, expected[criterion], atol=0.02)

    Path("songs").mkdir()
    for number in range(6):
        shutil.copy(cases / "take 1" / "mix.wav", f"songs/{number}.wav")
    Path("songs/2.wav").write_text("damaged")
    Path("songs/notes.txt").touch()
    said = run("separate", "songs", *quick, "-o", "all", status=3)
    assert sorted(path.name for path in Path("all").iterdir()) == list("01345")
    assert "2.wav: not done" in said.stderr and "5 of 6" in said.stdout
    assert (
        "is mono"
        in run(
            "separate",
            shutil.copytree(cases / "take 1", "m", ignore=lambda *_: ["mix.wav"]),
            "-o",
            "x",
            status=1,
        ).stderr
    )

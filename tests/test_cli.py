import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from ubss_core import Settings, files, score
from ubss_core.cli import ubss
from ubss_core.scenes import links
from ubss_core.scenes.matrices import EQ_29
from ubss_core.studio import stages

NAMES = ["é <b>one.wav", "two [2].wav", "three.wav", "=four.wav"]


def run(*arguments, status=0):
    result = CliRunner().invoke(ubss, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    for name, source in zip(NAMES, speech.sources, strict=True):
        files.write_wav(name, 20 * source, 16_000)
    files.write_wav("mix.wav", speech.mixtures, 16_000)
    Path("matrix.csv").write_text(files.format_matrix(EQ_29))


def sources_in(folder):
    return files.read_sources(sorted(Path(folder).glob("source_*.wav")))[0]


def test_mix_separate_and_score_with_defaults():
    run("mix", *NAMES, "--matrix", "matrix.csv", "-o", "loud.wav")
    run("separate", "loud.wav", "-o", "out")
    mixtures = files.read_audio("loud.wav")[0]
    assert np.abs(mixtures).max() > 2
    np.testing.assert_allclose(
        np.loadtxt("out/matrix.csv", delimiter=",") @ sources_in("out"), mixtures, atol=1e-3
    )
    report = json.loads(Path("out/report.json").read_text())
    assert (report["method"], report["n_sources"], report["fit"]["fits"]) == ("wiener-net", 4, True)
    scores = json.loads(
        run("score", "--reference", *NAMES, "--estimate", *Path("out").glob("*.wav"), "--json")
    )
    assert min(row["sdr"] for row in scores["sources"]) > 14


def test_one_file_a_channel_is_the_same_as_one_file(speech):
    for i, channel in enumerate(speech.mixtures):
        files.write_wav(f"{i}.wav", channel, 16_000)
    run("separate", "0.wav", "1.wav", "2.wav", "--method", "L1", "-o", "parts")
    run("separate", "mix.wav", "--method", "l1", "-o", "whole")
    np.testing.assert_allclose(sources_in("parts"), sources_in("whole"), atol=1e-5)


def test_sources_of_other_rates_and_lengths_are_brought_together():
    files.write_wav("tone.wav", np.sin(2 * np.pi * 440 * np.arange(44_100) / 44_100), 44_100)
    Path("two.txt").write_text("[1 0; 0 1]")
    run("mix", "tone.wav", "sounds/bell", "--matrix", "two.txt", "-o", "both.wav")
    mixtures, rate = files.read_audio("both.wav")
    assert (rate, mixtures.shape) == (44_100, (2, 8 * 44_100))
    assert np.abs(np.fft.rfft(mixtures[0, :rate])).argmax() == 440
    assert "share a rate" in run("separate", "tone.wav", "three.wav", "-o", "out", status=1)


def test_nothing_is_overwritten_unless_asked():
    quick = ["separate", "mix.wav", "--method", "pinv", "-o", "out"]
    run(*quick, "--matrix", "matrix.csv")
    Path("out/notes.txt").write_text("mine")
    before = sources_in("out")
    assert "--overwrite" in run(*quick, "--sources", "3", status=1)
    np.testing.assert_array_equal(sources_in("out"), before)
    run(*quick, "--sources", "3", "--overwrite")
    assert len(sources_in("out")) == 3 and Path("out/notes.txt").read_text() == "mine"
    assert "--overwrite" in run("mix", *NAMES, "--matrix", "matrix.csv", "-o", "mix.wav", status=1)


BAD_FILES = {
    "is mono": lambda x: files.wav_bytes(x[0], 16_000),
    "identical": lambda x: files.wav_bytes(x[[0, 0]], 16_000),
    "silence": lambda x: files.wav_bytes(0 * x, 16_000),
    "NaN": lambda x: files.wav_bytes(np.nan * x, 16_000),
    "is empty": lambda x: b"",
    "no samples": lambda x: files.wav_bytes(x[:, :0], 16_000),
    "truncated": lambda x: files.wav_bytes(x, 16_000)[:50_000],
    "not audio": lambda x: b"Dear reader,\n" * 20,
    "m4a": lambda x: b"\0\0\0\x1cftypM4A \0\0\2\0M4A isomiso2" + bytes(200),
    "96000 Hz": lambda x: files.wav_bytes(x, 192_000),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_and_nothing_is_written(speech, message):
    Path("bad.wav").write_bytes(BAD_FILES[message](speech.mixtures))
    before = set(Path().iterdir())
    assert message in run("separate", "bad.wav", "-o", "out", status=1)
    assert set(Path().iterdir()) == before


def test_spaced_microphones_are_not_passed_off_as_separated(speech):
    late = sum(np.roll(source, delay) for source, delay in zip(speech.sources, (-9, -3, 4, 11), strict=True))
    soundfile.write("spaced.flac", np.column_stack([speech.sources.sum(axis=0), late]), 16_000)
    assert "NOT SEPARATED" in run("separate", "spaced.flac", "--method", "l1", "-o", "out")
    report = json.loads(Path("out/report.json").read_text())
    assert not report["fit"]["fits"] and report["warnings"]


def test_a_silent_reference_leaves_the_others_scored():
    files.write_wav("quiet.wav", np.zeros(48_000), 16_000)
    lines = run(
        "score", "--reference", "quiet.wav", "three.wav", "--estimate", "three.wav", NAMES[0]
    ).splitlines()
    assert "quiet.wav is silent" in lines[1] and "150.00" in lines[2] and "three.wav <- three.wav" in lines[2]


def test_a_scene_file_gives_the_apps_result():
    chosen = Settings().changed(seconds=2, snr_db=30, epsilon=0.03, window_ms=64, n_iter=4)
    Path("scene.json").write_text(links.to_json(chosen))
    run("mix", "--scene", "scene.json", "-o", "scene.wav")
    run("separate", "--scene", "scene.json", "-o", "own")
    run("separate", "scene.wav", "--scene", "scene.json", "-o", "given")
    for name in "own", "given":
        assert score(stages.run(chosen).separation.sources, sources_in(name)).sir > 60


def test_help_loads_no_numerics_and_the_core_no_streamlit():
    check = """
import sys
from ubss_core.cli import ubss
ubss(["--help"], standalone_mode=False)
assert "numpy" not in sys.modules
import pkgutil, ubss_core
for module in pkgutil.walk_packages(ubss_core.__path__, "ubss_core."):
    __import__(module.name)
assert "streamlit" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", check], cwd=Path(__file__).parents[1], check=True, capture_output=True
    )

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from tests.listening.making import built
from ubss_core import Settings, files, score
from ubss_core.cli import ubss
from ubss_core.files.audio import resampled
from ubss_core.listening.store import Store
from ubss_core.scenes import links
from ubss_core.scenes.matrices import EQ_29
from ubss_core.studio import stages

NAMES = ["é <b>one.wav", "two [2].wav", "three.wav", "=four.wav"]


def run(*arguments, status=0):
    result = CliRunner().invoke(ubss, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status == 1 else result.stdout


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
    "damaged": lambda x: b"\0\0\0\x1cftypM4A \0\0\2\0M4A isomiso2" + bytes(200),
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
    assert "NOT SEPARATED" in run("separate", "spaced.flac", "--method", "focuss", "-o", "out", status=3)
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


def scored(references, estimates):
    return json.loads(run("score", "--reference", *references, "--estimate", *estimates, "--json"))["sources"]


def test_a_multichannel_file_holds_a_source_in_each_channel(speech):
    files.write_wav("sources.wav", speech.sources, 16_000)
    run("separate", "mix.wav", "--method", "l1", "-o", "out")
    estimates = sorted(Path("out").glob("*.wav"))
    together, apart = scored(["sources.wav"], estimates), scored(NAMES, estimates)
    assert [row["sdr"] for row in together] == pytest.approx([row["sdr"] for row in apart], abs=0.02)
    assert [row["estimate"] for row in scored(NAMES[::-1], ["sources.wav"])] == [
        f"sources.wav, channel {channel}" for channel in (4, 3, 2, 1)
    ]
    files.write_wav("panned.wav", np.outer([0.8, 0.6], speech.sources[2]), 16_000)
    assert [row["estimate"] for row in scored(["panned.wav"], NAMES)] == ["three.wav"]


def test_estimates_at_another_rate_are_scored(speech):
    leaky = speech.sources[:2] + 0.1 * speech.sources[[1, 0]]
    files.write_wav("slow.wav", leaky, 16_000)
    files.write_wav("fast.wav", resampled(leaky, 16_000, 44_100), 44_100)
    for slow, fast in zip(scored(NAMES[:2], ["slow.wav"]), scored(NAMES[:2], ["fast.wav"]), strict=True):
        assert fast["sir_eq28"] == pytest.approx(slow["sir_eq28"], abs=0.1)


def test_a_delay_is_reported(speech):
    files.write_wav("late.wav", np.roll(speech.sources[::-1], 2000, axis=1), 16_000)
    said = CliRunner().invoke(ubss, ["score", "--reference", *NAMES, "--estimate", "late.wav"]).stderr
    assert "Estimate 4 is delayed by 2000 samples against reference 1" in said


def test_an_input_is_never_overwritten():
    run("separate", "mix.wav", "--method", "pinv", "-o", "out")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for arguments in (
        ["separate", "out/source_1.wav", "out/source_2.wav", "-o", "out"],
        ["separate", "mix.wav", "--matrix", "out/../out/matrix.csv", "-o", "out"],
        ["mix", *NAMES, "--matrix", "matrix.csv", "-o", "three.wav"],
        ["sweep", "--vary", "snr_db", "--scene", "scene.json", "-o", "scene.json"],
    ):
        Path("scene.json").write_text(links.to_json(Settings()))
        assert "is an input" in run(*arguments, "--overwrite", status=1)
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize(
    ("failure", "message"),
    [(MemoryError(), "not enough memory"), (OSError(errno.ENOSPC, ""), "disk is full")],
)
def test_a_lack_of_room_is_explained(monkeypatch, failure, message):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr(Path, "write_text", fail)
    before = set(Path().iterdir())
    assert message in run("separate", "mix.wav", "--method", "pinv", "-o", "out", status=1)
    assert set(Path().iterdir()) == before


def started(*arguments, before="", **environment):
    program = f"{before}\nfrom ubss_core.cli import main; main()"
    environment |= {"PYTHONPATH": str(Path(__file__).parents[1])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", program, *arguments], env=os.environ | environment, **pipes
    )


@pytest.mark.skipif(os.name == "nt", reason="POSIX limits")
def test_audio_that_does_not_fit_on_the_disk_is_explained():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    before = set(Path().iterdir())
    errors = started("mix", *NAMES, "--matrix", "matrix.csv", "-o", "big.wav", before=limit).communicate()[1]
    assert b"disk" in errors and b"Traceback" not in errors
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_a_closed_terminal_leaves_no_scratch_folder():
    before = set(Path().iterdir())
    not_under_nohup = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with started("reproduce", "--jobs", "1", "-o", "out", before=not_under_nohup) as process:
        while set(Path().iterdir()) == before and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        process.send_signal(signal.SIGHUP)
        assert b"Aborted" in process.communicate()[1]
    assert set(Path().iterdir()) == before


def test_a_redirected_log_has_every_letter_and_no_progress_bar():
    arguments = "reproduce", "2009-fig6", "--jobs", "1", "-o", "out"
    log, errors = started(*arguments, PYTHONIOENCODING="cp1252").communicate()
    assert "β is close" in log.decode() and not errors


def test_ratings_makes_no_database():
    Path("empty").mkdir()
    for folder in "empty", "mistyped":
        assert "no listening tests" in run("ratings", "--data-dir", folder, status=1)
    assert not Path("mistyped").exists() and not list(Path("empty").iterdir())


def test_ratings_takes_a_code_in_capitals():
    code = Store(Path("data")).create(*built("abx"))
    assert run("ratings", code.upper(), "--data-dir", "data").startswith("session_test_id,")


def test_help_loads_no_numerics_and_the_core_no_streamlit():
    check = """
import sys
import time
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

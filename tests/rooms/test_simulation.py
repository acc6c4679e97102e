import json
from pathlib import Path

import numpy as np
import pytest

import ubss_core as ubss
from tests.rooms.making import RATE, room, true_delays
from tests.test_cli import run
from ubss_core import files
from ubss_core.scenes import links
from ubss_core.scenes.sources import SETS


def test_no_reverberation_gives_pure_delays():
    place = room(reverberation=0, spacing=1)
    spectra = np.fft.rfft(place.responses(RATE), 4000)[..., 100:1200]
    distances = np.linalg.norm(np.array(place.microphones)[:, None] - place.sources, axis=2)
    expected = ubss.Delayed(distances[0] / distances, true_delays(place)).matrices(4.0 * np.arange(100, 1200))
    np.testing.assert_allclose((spectra / spectra[:, :1]).T, expected, atol=0.03)
    np.testing.assert_allclose(np.abs(spectra).mean(axis=2).T, 1 / distances, rtol=0.03)


@pytest.mark.parametrize("seconds", [0.2, 0.4])
def test_the_sound_decays_in_about_the_reverberation_time(seconds):
    response = room((0,), reverberation=seconds).responses(RATE)[0, 0]
    decay = np.cumsum(response[::-1] ** 2)[::-1] / np.sum(response**2)  # Schroeder's integral
    assert 3 * np.sum((decay < 10**-0.5) & (decay > 10**-2.5)) / RATE == pytest.approx(seconds, rel=0.25)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sources": [(6, 1, 1)]}, "Source 1, at .* not inside"),
        ({"microphones": [(1, 1, 1), (1, 1, -1)]}, "Microphone 2, at .* not inside"),
        ({"sources": [room().microphones[1]]}, "Source 1 is on a microphone"),
        ({"microphones": [(1, 1, 1)] * 2}, "Microphone 2 is on a microphone"),
        ({"microphones": [(1, 1, 1)]}, "microphones: .*at least 2"),
        ({"reverberation": 0.05}, "can reverberate for 0.098 to"),
        ({"reverberation": 60}, "can reverberate for"),
        ({"size": (5, 4, np.nan)}, "size: "),
    ],
)
def test_impossible_rooms_are_refused(change, message):
    with pytest.raises(ubss.InputError, match=message):
        ubss.Room.of(**room().model_dump() | change)


def test_the_command_line_mixes_a_room_and_separates_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = ubss.Settings().changed(sources=SETS["speech"][:3], room=room(), seconds=5)
    Path("room.json").write_text(links.to_json(scene))
    assert links.read_scene("room.json") == scene
    run("mix", "--scene", "room.json", "-o", "mix.wav")
    mixtures = files.read_audio("mix.wav")[0]
    truth = np.array([files.read_audio(f"image_{i}.wav")[0] for i in (1, 2, 3)])
    np.testing.assert_allclose(truth.sum(axis=0), mixtures, atol=1e-6)

    said = run("separate", "mix.wav", "--stems", "--start", 1, "--seconds", 3.5, "-o", "out")
    assert "3 sources" in said and "room-net" in said and "microphones in a room" in said
    stems = np.array([files.read_audio(f"out/stem_{i}.wav")[0] for i in (1, 2, 3)])
    part = slice(RATE, round(4.5 * RATE))
    np.testing.assert_allclose(
        stems.sum(axis=0) + files.read_audio("out/residual.wav")[0], mixtures[:, part], atol=1e-6
    )
    assert ubss.sdr_of_images(truth[..., part], stems).mean() > 10
    report = json.loads(Path("out/report.json").read_text())
    assert (report["model"], report["mixing_method"]) == ("full-rank", "onset-delays")
    np.testing.assert_allclose(report["delays"], true_delays(room()), atol=2e-5)

    run("separate", "--scene", "room.json", "--method", "cacgmm", "-o", "out", "--overwrite")
    assert not list(Path("out").glob("stem*"))  # the earlier run's would not match the new sources
    assert "nothing at 9 s" in run("separate", "mix.wav", "--start", 9, "-o", "late", status=1)
    run("mix", "sounds/bell", "sounds/car", "sounds/train", "--scene", "room.json", "-o", "own.wav")
    assert Path("own_image_3.wav").exists()
    assert "places for 3 sources" in run(
        "mix", "sounds/bell", "--scene", "room.json", "-o", "x.wav", status=1
    )

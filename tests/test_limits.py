"""Input past a limit is refused by a process that has too little memory and time to take it in."""

import io
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import soundfile

import ubss_core as ubss
from ubss_core.base.paths import APP_ROOT
from ubss_core.cli import ubss as command_line
from ubss_core.scenes import links
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import SETS
from ubss_core.scenes.uploads import Upload

# Above what the imports take. All the refusals together need about 0.4 GB and 5 s.
SPARE_BYTES, CPU_SECONDS = 1 << 30, 90
COMPUTERS_MEMORY = 1 << 30  # as ubss is told

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces these limits")


def silence(minutes, n_channels=8, rate=96_000):
    """FLAC files of two seconds end to end, so the header says nothing of the rest. A minute takes 48 kB."""
    soundfile.write(part := io.BytesIO(), np.zeros((2 * rate, n_channels), np.int16), rate, format="FLAC")
    return part.getvalue() * (30 * minutes)


def wav(n_channels=2, rate=16_000):
    """With a header that says what it is told to."""
    soundfile.write(file := io.BytesIO(), np.zeros((100_000, 2)), 16_000, format="WAV")
    content = bytearray(file.getvalue())
    content[22:28] = n_channels.to_bytes(2, "little") + rate.to_bytes(4, "little")
    return content


def saved(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    return path


def separating(path):
    command_line(["separate", path, "-o", "out"], standalone_mode=False)


def uploading(*contents):
    return Upload.of_recording([Path(saved(f"{i}.flac", c)).open("rb") for i, c in enumerate(contents)])


def evaluating(name, mix, image):
    saved(f"{name}/mix.flac", mix)
    for number in range(1, 9):
        saved(f"{name}/image_{number}.flac", image)
    ubss.evaluate(name, "pinv", jobs=1)


def crowded():
    Path("crowded").mkdir(exist_ok=True)
    for number in range(10_001):
        Path(f"crowded/{number}.wav").touch()
    return "crowded"


def mixing_a_room(**changes):
    scene = ubss.Settings().changed(sources=SETS["speech"][:3], room=LAYOUTS["spaced"].room(3))
    document = json.loads(links.to_json(scene))
    document["settings"]["room"] |= changes
    path = saved("room.json", json.dumps(document).encode())
    command_line(["mix", "--scene", path, "-o", "mix.wav"], standalone_mode=False)


def simulating_eight_by_eight():
    room = LAYOUTS["array"].room(8).changed(microphones=[(2 + i / 10, 2, 1) for i in range(8)])
    ubss.simulate(np.broadcast_to(0.1, (8, 1200 * 8000)), 8000, room)


def separating_eight_by_eight():
    rng = np.random.default_rng(0)
    mixtures = np.tile(rng.standard_normal((8, 8000), np.float32), 300)
    ubss.separate(
        mixtures, 8000, mixing=ubss.Delayed(np.eye(8), np.zeros((8, 8))), method="mask", inspect=False
    )


IN_A_BOX = {"microphones": [(0.1, 0.1, 0.1), (0.2, 0.1, 0.1)], "sources": [(0.9, 0.9, 0.9)] * 3}
REFUSALS = {
    "hours of silence": (lambda: separating(saved("long.flac", silence(180))), "limit is 20 minutes"),
    "an absurd rate": (lambda: separating(saved("fast.wav", wav(rate=2_000_000_000))), "to 96000 Hz"),
    "one sample a second": (lambda: separating(saved("slow.wav", wav(rate=1))), "limit is 8000"),
    "many channels": (lambda: separating(saved("wide.wav", wav(n_channels=64))), "the limit is 8"),
    "an upload": (lambda: uploading(silence(19)), "limit here is 349 s"),
    "an upload that resampling would swell": (
        lambda: uploading(silence(1, 1), *[silence(7, 1, 8000)] * 7),
        "limit here is 349 s",
    ),
    "a case's mix": (lambda: evaluating("mix", silence(19), b""), "limit here is 21 s"),
    "a case's image": (lambda: evaluating("image", silence(1, 2, 8000), silence(19)), "limit here is 174 s"),
    "a folder of recordings": (lambda: separating(crowded()), "limit is 10,000 entries"),
    "a folder of cases": (lambda: ubss.evaluate(crowded()), "limit is 10,000 entries"),
    "a box that rings": (
        lambda: mixing_a_room(size=(1, 1, 1), reverberation=10, **IN_A_BOX),
        "can reverberate for 0.027 to 0.206 s",
    ),
    "a vast room": (lambda: mixing_a_room(size=(1e9, 1e9, 1e9)), "less than or equal to 50"),
    "a thousand microphones": (lambda: mixing_a_room(microphones=[(1, 1, 1)] * 1000), "at most 8"),
    "a room's images": (simulating_eight_by_eight, "4.6 GB; the limit is half of this computer's memory"),
    "a separation's images": (separating_eight_by_eight, "0.6 GB; the limit is half"),
    "a year of demo clips": (lambda: ubss.load_sources(SETS["speech"], 3e7), "to 1200 s"),
}


def try_each_under_limits():
    """In a process of its own. It prints a line for each, so that one that is killed shows where."""
    import resource

    for module in "ubss_core.evaluation.evaluating", "ubss_core.scenes.runs", "scipy.signal":
        import_module(module)
    memory = psutil.Process().memory_info().vms + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    psutil.virtual_memory = lambda: SimpleNamespace(total=COMPUTERS_MEMORY)
    for name, (attempt, _) in REFUSALS.items():
        try:
            attempt()
        except Exception as error:
            print(json.dumps([name, f"{type(error).__name__}: {error}"]), flush=True)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    one_thread = {
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",
    }  # each would reserve memory of its own
    lines = subprocess.run(
        [sys.executable, "-c", "import tests.test_limits as t; t.try_each_under_limits()"],
        cwd=tmp_path_factory.mktemp("limits"),
        env=os.environ | one_thread | {"PYTHONPATH": str(APP_ROOT)},
        stdout=subprocess.PIPE,
    ).stdout.splitlines()
    return dict(map(json.loads, lines))


@pytest.mark.parametrize("name", REFUSALS)
def test_it_is_refused_and_the_limit_is_named(answers, name):
    assert REFUSALS[name][1] in answers[name]

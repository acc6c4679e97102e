"""Small tests, scripted answers and real servers."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from http.client import HTTPConnection
from types import SimpleNamespace

import numpy as np

from ubss_core.base.paths import APP_ROOT
from ubss_core.listening.material import Material
from ubss_core.listening.protocol import Answer, Response, Trial
from ubss_core.listening.stimuli import build_test

UBSS_APP = ["-c", "from ubss_core.cli import main; main()", "app", "--no-browser"]
STREAMLIT_RUN = ["-m", "streamlit", "run", "app.py"]


def material(name="song", rate=16_000, channels=1, seed=0):
    """One second of noise; `noisy` adds more at -10 dB, and `smooth` compresses far better."""
    reference, extra, others = np.random.default_rng(seed).standard_normal((3, channels, rate))
    smooth = np.tile(np.sin(np.arange(rate) * 0.2), (channels, 1))
    systems = {"noisy": 40 * (reference + 0.1**0.5 * extra), "smooth": 1e-6 * smooth}
    return Material(name, rate, reference, systems, others)


@cache
def built(kind, n_excerpts=3):
    materials = [material(f"song{i}", seed=i) for i in range(n_excerpts)]
    return build_test("A test", kind, materials, repeats=4)


def answer(scores=(), choice=None, comment=""):
    played = (True,) * (3 if choice else len(scores) + 1)
    return Answer(scores=scores, choice=choice, played=played, milliseconds=1234, comment=comment)


def rated(listener, excerpt, **ratings):
    trial = Trial(excerpt=excerpt, sounds=("reference", *ratings))
    return Response(
        listener=listener, pseudonym=listener, trial=trial, answer=answer(tuple(ratings.values()))
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(arguments, folder):
    """A server that has printed its addresses. It is killed without warning at the end."""
    environment = os.environ | {"UBSS_DATA_DIR": str(folder)}
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=APP_ROOT, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            printed = ""
            while "is running at" not in printed or not printed.endswith("\n\n"):
                line = process.stdout.readline()
                assert line, f"The server stopped: {printed}"
                printed += line
            yield printed
        finally:
            process.kill()


def call(port, path, body=None, **headers):
    """One request over loopback. Underscores in a header's name become hyphens."""
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, content, named)
        reply = connection.getresponse()
        data = b"" if reply.status == 101 else reply.read()
    finally:
        connection.close()
    parsed = json.loads(data) if reply.getheader("content-type") == "application/json" else None
    return SimpleNamespace(status=reply.status, headers=reply.headers, data=data, json=parsed)

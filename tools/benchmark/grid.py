"""Every method through every interface, each run in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import soundfile

import ubss_core as ubss
from tools.benchmark.memory import watching
from tools.benchmark.visitor import Visitor
from tools.benchmark.yardstick import BLIND, call_for, linprog, make_scene
from tools.server import running_app
from ubss_core.cache import forget_all

SHAPES = ("2x3", "3x4", "3x6", "4x8")
ALL_CASES = tuple(map(",".join, product(SHAPES, ("1", "10", "30", "300"), ("16000", "48000"))))
DEFAULT_CASES = ("3x4,1,16000", *(f"{shape},10,16000" for shape in SHAPES), "2x3,30,48000", "2x3,300,48000")
LINPROG_SAMPLES = 32_000  # its time is proportional to the length, so this much is timed and scaled

Measure = tuple[float, float]  # seconds, peak MB


def rows(cases: Sequence[str], names: Sequence[str], interfaces: Sequence[str]) -> Iterator[list[str]]:
    yield ["Case", "Method", *interfaces]
    for case in cases:
        shape, seconds, rate = case.split(",")
        n_channels, n_sources = map(int, shape.split("x"))
        mixtures, matrix = make_scene(n_channels, n_sources, float(seconds), int(rate))
        began = perf_counter()
        linprog(part := mixtures[:, :LINPROG_SAMPLES], matrix)
        yield [case, "linprog", f"{(perf_counter() - began) * mixtures.size / part.size:.1f} s"]
        with TemporaryDirectory() as folder:
            soundfile.write(path := Path(folder) / "mix.flac", mixtures.T, int(rate))
            for name in names:
                measures = [INTERFACES[interface](path, name, n_sources) for interface in interfaces]
                yield [case, name, *(f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in measures)]


def _library(path: Path, name: str, n_sources: int) -> Measure:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_warm_call, path, name, n_sources).result()


def _warm_call(path: Path, name: str, n_sources: int) -> Measure:
    mixtures, rate = ubss.read_audio(path)
    call_for(name, mixtures[:, :rate], rate, n_sources)()
    forget_all()
    with watching(os.getpid()) as megabytes:
        began = perf_counter()
        call_for(name, mixtures, rate, n_sources)()
        return perf_counter() - began, max(megabytes)


def _methods(name: str) -> tuple[str, str]:
    """Outside the library an estimator needs a separator, so it gets the cheapest."""
    return (name, "local-pca") if name in BLIND else ("pinv", name)


def _command_line(path: Path, name: str, n_sources: int) -> Measure:
    """The whole command: start, read, separate, write."""
    method, estimator = _methods(name)
    options = [f"--method={method}", f"--mixing-method={estimator}", f"--sources={n_sources}", "--overwrite"]
    command = [sys.executable, "-m", "ubss_core.cli", "separate", str(path), *options, f"-o{path.parent}"]
    began = perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with watching(process.pid) as megabytes:
        complaint = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(complaint)
    return perf_counter() - began, max(megabytes)


def _page(path: Path, name: str, n_sources: int) -> Measure:
    """From the press of "Separate the whole file" to its download button, with the server's memory."""
    method, estimator = _methods(name)
    with running_app(path.parent) as (address, server), watching(server.pid) as megabytes:
        visitor = Visitor(address)
        visitor.open("mix")
        visitor.upload("upload-recording-0", path)
        visitor.choose("count-recording", str(n_sources))
        visitor.open("separate")
        visitor.choose("setting-method", method)
        visitor.choose("setting-mixing_method", estimator)
        return visitor.press("Separate the whole file"), max(megabytes)


INTERFACES = {"library": _library, "command": _command_line, "page": _page}

"""Every method through every interface."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import soundfile

import ubss_core as ubss
from tools.benchmark.memory import watching
from tools.benchmark.visitor import READING_SECONDS, Visitor
from tools.benchmark.yardstick import BLIND, call_for, linprog, make_scene
from tools.server import running_app
from ubss_core.studio.cache import forget_all

SHAPES = ("2x3", "3x4", "3x6", "4x8")
ALL_CASES = tuple(map(",".join, product(SHAPES, ("1", "10", "30", "300"), ("16000", "48000"))))
DEFAULT_CASES = ("3x4,1,16000", *(f"{shape},10,16000" for shape in SHAPES), "2x3,30,48000", "2x3,300,48000")
LINPROG_SAMPLES = 32_000  # its time is proportional to the length, so this much is timed and scaled

Measure = tuple[float, float]  # seconds, peak MB
Timer = Callable[[str], Measure]  # of a method, by name


def rows(cases: Sequence[str], names: Sequence[str], interfaces: Sequence[str]) -> Iterator[list[str]]:
    yield ["Case", "Method", *interfaces]
    for case in cases:
        shape, seconds, rate = case.split(",")
        n_channels, n_sources = map(int, shape.split("x"))
        mixtures, matrix = make_scene(n_channels, n_sources, float(seconds), int(rate))
        began = perf_counter()
        linprog(part := mixtures[:, :LINPROG_SAMPLES], matrix)
        yield [case, "linprog", f"{(perf_counter() - began) * mixtures.size / part.size:.1f} s"]
        with TemporaryDirectory() as folder, ExitStack() as stack:
            soundfile.write(path := Path(folder) / "mix.flac", mixtures.T, int(rate))
            timers = [stack.enter_context(INTERFACES[name](path, n_sources)) for name in interfaces]
            for name in names:
                yield [case, name, *(_cell(timer, name) for timer in timers)]


def _cell(timer: Timer, name: str) -> str:
    try:
        return "{:.2f} s, {:.0f} MB".format(*timer(name))
    except ubss.InputError:  # on dense mixtures, ssd's default ε may pick too few points
        return "refused"


@contextmanager
def _library(path: Path, n_sources: int) -> Iterator[Timer]:
    """A warm call, in a new process."""

    def timer(name: str) -> Measure:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(_warm_call, path, name, n_sources).result()

    yield timer


def _warm_call(path: Path, name: str, n_sources: int) -> Measure:
    mixtures, rate = ubss.read_audio(path)
    with suppress(ubss.InputError):
        call_for(name, mixtures[:, :rate], rate, n_sources)()
    forget_all()
    with watching(os.getpid()) as megabytes:
        began = perf_counter()
        call_for(name, mixtures, rate, n_sources)()
        return perf_counter() - began, max(megabytes)


def _methods(name: str) -> tuple[str, str]:
    """Outside the library an estimator needs a separator, so it gets the cheapest."""
    return (name, "local-pca") if name in BLIND else ("pinv", name)


@contextmanager
def _command_line(path: Path, n_sources: int) -> Iterator[Timer]:
    """The whole command: start, read, separate, write."""
    command = [
        sys.executable,
        "-m",
        "ubss_core.cli",
        "separate",
        str(path),
        f"-o{path.parent}",
        "--overwrite",
    ]

    def timer(name: str) -> Measure:
        method, estimator = _methods(name)
        options = [f"--method={method}", f"--mixing-method={estimator}", f"--sources={n_sources}"]
        began = perf_counter()
        process = subprocess.Popen(
            command + options, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        with watching(process.pid) as megabytes:
            complaint = process.communicate()[1]
        if process.returncode:
            raise (RuntimeError if "Traceback" in complaint else ubss.InputError)(complaint)
        return perf_counter() - began, max(megabytes)

    yield timer


@contextmanager
def _page(path: Path, n_sources: int) -> Iterator[Timer]:
    """From the press of "Separate the whole file" to its download button, with the server's memory."""
    with running_app(path.parent) as (address, server):
        (visitor := Visitor(address)).open("mix")
        sleep(READING_SECONDS)
        visitor.upload("upload-recording-0", path)
        visitor.choose("count-recording", str(n_sources))
        visitor.open("separate")

        @cache  # the page keeps its result, so the same two methods can't be run again
        def timer(*methods: str) -> Measure:
            for key, choice in zip(("setting-method", "setting-mixing_method"), methods, strict=True):
                with suppress(ubss.InputError):  # the last estimator's refusal is still on the page
                    visitor.choose(key, choice)
            visitor.open("separate")
            with watching(server.pid) as megabytes:
                return visitor.press_and_wait("Separate the whole file", "Stop"), max(megabytes)

        yield lambda name: timer(*_methods(name))


INTERFACES = {"library": _library, "command": _command_line, "page": _page}

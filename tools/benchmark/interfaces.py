"""Timing one method on one case: in the library, through the command, and on the page."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from timeit import timeit

import soundfile

import ubss_core as ubss
from tools.benchmark.cases import Case
from tools.benchmark.memory import watching
from tools.benchmark.visitor import READING_SECONDS, Visitor
from tools.server import running_app
from ubss_core.methods import SEPARATORS

MOST_CALLS, ENOUGH_SECONDS = 5, 1.5  # a quick call is repeated, and a slow one is steady enough
STEADY_CALLS = 3  # at least, where a ratio is promised

Timer = Callable[[str], float]  # a separator's or an estimator's name -> seconds


def library(case: Case, fewest_calls: int = 1) -> Timer:
    """The median of some warm, blind calls with the count given."""
    mixtures = case.mixtures()

    def timer(name: str) -> float:
        function = ubss.separate if name in SEPARATORS else ubss.estimate_mixing
        call = partial(function, sample_rate=case.rate, n_sources=case.n_sources, method=name)
        with suppress(ubss.InputError):
            call(mixtures[:, : case.rate])
        times: list[float] = []
        while len(times) < fewest_calls or (len(times) < MOST_CALLS and sum(times) < ENOUGH_SECONDS):
            times.append(timeit(partial(call, mixtures), number=1))
        return median(times)

    return timer


@contextmanager
def saved(case: Case) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        soundfile.write(path := Path(folder) / "mix.flac", case.mixtures().T, case.rate)
        yield path


def command(case: Case, path: Path, name: str) -> tuple[float, float]:
    """The seconds and the peak MB of the whole command: start, read, separate, judge, write."""
    method, estimator = _both_methods(case, name)
    line = [sys.executable, "-m", "ubss_core.cli", "separate", str(path), f"-o{path.parent}", "--overwrite"]
    line += [f"--method={method}", f"--sources={case.n_sources}"]
    line += [f"--mixing-method={estimator}"] if estimator else []
    began = perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with watching(process.pid) as megabytes:
        complaint = process.communicate()[1]
    if process.returncode:
        raise (RuntimeError if "Traceback" in complaint else ubss.InputError)(complaint)
    return perf_counter() - began, max(megabytes)


@contextmanager
def page(case: Case, path: Path) -> Iterator[Timer]:
    """From the press of "Separate the whole file" to its download button."""
    with running_app(path.parent) as (address, _), Visitor(address) as visitor:
        visitor.open("mix")
        sleep(READING_SECONDS)
        visitor.upload("upload-recording-0", path)
        visitor.choose("count-recording", str(case.n_sources))
        visitor.open("separate")

        @cache  # the page keeps its result, so the same two methods can't be run again
        def timer(method: str, estimator: str | None) -> float:
            for key, choice in (("setting-method", method), ("setting-mixing_method", estimator)):
                with suppress(ubss.InputError):  # the last estimator's refusal is still on the page
                    if choice:
                        visitor.choose(key, choice)
            visitor.open("separate")
            return visitor.press_and_wait("Separate the whole file", "Stop")

        yield lambda name: timer(*_both_methods(case, name))


def _both_methods(case: Case, name: str) -> tuple[str, str | None]:
    """Outside the library an estimator needs a separator, so it gets the cheapest."""
    if name not in SEPARATORS:
        return "pinv", name
    return name, None if SEPARATORS[name].finds_mixing else case.estimators[0]

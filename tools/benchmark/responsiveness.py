"""How quickly the app answers: one visitor on a cold server, then a class of thirty."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat
from urllib.parse import parse_qsl

import numpy as np

from app import PAGES
from pages.ui.text import decibels
from tools.benchmark.memory import watching
from tools.benchmark.visitor import READING_SECONDS, Visitor
from tools.server import running_app
from ubss_core.scenes import links
from ubss_core.studio import stages
from ubss_core.studio.editing import FIRST_ROOM

VISITORS, THINKING_SECONDS = 30, 20


def one_visitor() -> Iterator[list[str]]:
    yield ["Step", "Seconds"]
    command = [sys.executable, "-m", "ubss_core.cli", "--help"]
    yield ["`ubss --help`", f"{median(repeat(lambda: subprocess.check_output(command), number=1)):.2f}"]
    began = time.perf_counter()
    with TemporaryDirectory() as folder, running_app(Path(folder)) as (address, _):
        (visitor := Visitor(address)).open("")
        yield ["From starting the server to a complete Home", f"{time.perf_counter() - began:.2f}"]
        time.sleep(READING_SECONDS)
        for page in (name.replace("_", "-") for name in list(PAGES)[1:]):
            first, again = visitor.open(page), median(visitor.open(page) for _ in range(5))
            yield [f"Switch to /{page}: first time, then later", f"{first:.2f}, {again:.3f}"]
        visitor.open("detect")
        count = len(visitor.widget("setting-epsilon").options)
        moves = [visitor.slide("setting-epsilon", count // 2 + step) for step in range(1, 6)]
        yield ["Move ε", f"{median(moves):.3f}"]
        visitor.open("mix")
        edits = [
            (visitor.choose("matrix-0-0", f"0.{n}"), visitor.open(""), visitor.open("mix"))
            for n in range(1, 6)
        ]
        yield ["Edit the matrix: new mixtures", f"{median(edit[0] for edit in edits):.2f}"]
        yield ["Edit the matrix, then Home: new separated sound", f"{median(sum(e[:2]) for e in edits):.2f}"]
        visitor.open("separate")
        alone = visitor.slide("setting-window_ms", 7)
        dragged = visitor.slide("setting-window_ms", 0, 1, 2, 4, 5, 6)
        yield [
            "A new window length: alone, and after dragging through five others",
            f"{alone:.2f}, {dragged:.2f}",
        ]
        yield from _in_a_room(visitor)


def _in_a_room(visitor: Visitor) -> Iterator[list[str]]:
    """Home's room: three voices, two microphones, 8 s, `room-net`."""
    room = FIRST_ROOM.room
    assert room is not None
    visitor.open("")
    yield ["Home: hear a room being separated", f"{visitor.press('Hear a room being separated'):.2f}"]
    for page in "detect", "learn", "separate", "compare", "mix":
        yield [f"In that room, the first switch to /{page}", f"{visitor.open(page):.2f}"]

    def drag(*centimetres: int) -> tuple[float, float]:
        (x, y, z), *others = room.sources
        places = [[(x + step / 100, y, z), *others] for step in centimetres]
        visitor.drag("plan", *({"sources": each, "microphones": room.microphones} for each in places))
        if not any(kind == "progress" for kind, _ in visitor.elements):
            raise RuntimeError("The drag showed no progress, so it separated nothing.")
        return visitor.arrival("room-mixture"), visitor.arrival("room-separated")

    for label, seconds in (
        (
            "Drag a source: new mixture, separated sound",
            np.median([drag(step) for step in range(1, 6)], axis=0),
        ),
        ("The same, after five other drags 0.4 s apart", drag(*range(6, 12))),
    ):
        yield [label, f"{seconds[0]:.2f}, {seconds[1]:.2f}"]


def classroom(minutes: float) -> Iterator[list[str]]:
    """Every visitor changes a setting every 20 s, to values of their own, and moves to the next page."""
    yield ["Measure", "Value"]
    with (
        TemporaryDirectory() as folder,
        running_app(Path(folder)) as (address, server),
        watching(server.pid) as megabytes,
        ThreadPoolExecutor(VISITORS) as pool,
    ):
        visits = list(pool.map(lambda seed: _attend(address, seed, minutes), range(VISITORS)))
    answers = [seconds for times, _ in visits for seconds in times]
    shown = [pair for _, pairs in visits for pair in pairs[-2:]]
    wrong = 0
    for query, text in shown:
        scores = stages.run(links.from_query(dict(parse_qsl(query)))).scores
        wrong += scores is None or decibels(scores.sir) != text
    yield ["Answers, all without an error", str(len(answers))]
    yield [
        "Median, 95th percentile, slowest",
        ", ".join(f"{s:.2f} s" for s in np.percentile(answers, [50, 95, 100])),
    ]
    yield [
        "Server's peak memory: first half, all",
        f"{max(megabytes[: len(megabytes) // 2]):.0f}, {max(megabytes):.0f} MB",
    ]
    yield ["Scores shown that differ from the visitor's own settings", f"{wrong} of {len(shown)}"]


def _attend(address: str, seed: int, minutes: float) -> tuple[list[float], list[tuple[str, str]]]:
    """The answers' times, and each score that was shown with the address that it was shown at."""
    rng, start = np.random.default_rng(seed), time.monotonic()
    turns = rng.uniform(0, THINKING_SECONDS) + np.arange(0, 60 * minutes, THINKING_SECONDS)
    visitor, times, shown = Visitor(address), [], []
    for turn, due in enumerate(turns):
        time.sleep(max(start + due - time.monotonic(), 0))
        page = ("mix", "detect", "learn", "separate")[(turn + seed) % 4]
        times.append(visitor.open(page))
        if page == "mix":
            times.append(visitor.choose("matrix-0-0", f"{rng.uniform(0.2, 0.9):.4f}"))
        elif page == "detect":
            middle = len(visitor.widget("setting-epsilon").options) // 2
            times.append(visitor.slide("setting-epsilon", middle + int(rng.integers(4))))
        elif page == "learn":
            times.append(visitor.choose("start-0-0", f"{rng.uniform(0, 9):.3f}"))
        else:
            times.append(visitor.slide("setting-window_ms", int(rng.integers(2, 6))))
            shown.append((visitor.query, visitor.widget("SIR, all sources").body))
    return times, shown

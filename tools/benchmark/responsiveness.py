"""How quickly the app answers one visitor, from a cold server on."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np

from app import PAGES
from tools.benchmark.visitor import READING_SECONDS, Visitor
from tools.server import running_app
from ubss_core.studio.editing import FIRST_ROOM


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
        time.sleep(READING_SECONDS)  # Explore and Papers have started work that runs on for a while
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

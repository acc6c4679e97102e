"""A class of thirty at once, a third of it on the networks: half of those in a room."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlencode

import numpy as np

from pages.sections.scores import OVERALL
from pages.ui.text import decibels
from tools.benchmark.memory import watching
from tools.benchmark.visitor import READING_SECONDS, Visitor
from tools.server import running_app
from ubss_core.scenes import links
from ubss_core.scenes.settings import Settings
from ubss_core.studio import stages
from ubss_core.studio.editing import FIRST_ROOM
from ubss_core.studio.visit import Visit

THINKING_SECONDS = 20
PAGES = ("mix", "detect", "learn", "separate")
ON_THE_PAPER = Visit()
ON_THE_NETWORK = Visit(Settings().changed(method="wiener-net"), {"paper": ("The network's stages",)})
IN_A_ROOM = Visit(FIRST_ROOM)
CLASS = [ON_THE_PAPER] * 20 + [ON_THE_NETWORK] * 5 + [IN_A_ROOM] * 5

# What an action can call for. It is counted so even if the cache happens to have the result.
NO_SEPARATION, QUICK, SLOW = "No new separation", "`ggd-mmse`", "A network or the clustering"


@dataclass
class Attendance:
    """What one visitor met with."""

    seconds: list[tuple[str, float]] = field(default_factory=list)  # each answer's, by what it called for
    places: list[int] = field(default_factory=list)  # for each wait, the farthest place that was shown
    scores: list[tuple[str, str]] = field(default_factory=list)  # as shown, each after its address


def rows(minutes: float) -> Iterator[list[str]]:
    """Every 20 s each visitor opens the next page, and changes a setting there to a value of their own."""
    yield ["Measure", "Value"]
    with (
        TemporaryDirectory() as folder,
        running_app(Path(folder)) as (address, server),
        watching(server.pid) as megabytes,
        ThreadPoolExecutor(len(CLASS)) as pool,
    ):
        with Visitor(address) as lecturer:  # who starts the app before the class comes
            lecturer.open("")
            time.sleep(READING_SECONDS)
        visits = list(pool.map(lambda seat: _attend(address, seat, minutes), range(len(CLASS))))
    answers = [answer for visit in visits for answer in visit.seconds]
    yield ["Answers, all without an error", str(len(answers))]
    for need in NO_SEPARATION, QUICK, SLOW:
        times = [seconds for needed, seconds in answers if needed == need]
        spread = ", ".join(f"{seconds:.2f} s" for seconds in np.percentile(times, [50, 95, 100]))
        yield [f"{need} ({len(times)} answers): median, 95th percentile, slowest", spread]
    places = [place for visit in visits for place in visit.places]
    yield [
        "Answers that showed a place in the queue; to how many visitors; the farthest place",
        f"{len(places)}; {sum(bool(visit.places) for visit in visits)}; {max(places, default=0)}",
    ]
    yield [
        "Server's peak memory: first half, all",
        f"{max(megabytes[: len(megabytes) // 2]):.0f}, {max(megabytes):.0f} MB",
    ]
    shown = [visit.scores[-1] for visit in visits if visit.scores]
    wrong = sum(_score_at(query) != text for query, text in shown)
    yield ["Last scores shown that differ from the visitor's own settings", f"{wrong} of {len(shown)}"]


def _score_at(query: str) -> str:
    scores = stages.run(links.from_query(dict(parse_qsl(query)))).scores
    assert scores is not None
    return decibels(scores.sir)


def _attend(address: str, seat: int, minutes: float) -> Attendance:
    rng, start, visit, met = np.random.default_rng(seat), time.monotonic(), CLASS[seat], Attendance()
    turns = rng.uniform(0, THINKING_SECONDS) + np.arange(0, 60 * minutes, THINKING_SECONDS)
    separation = QUICK if visit is ON_THE_PAPER else SLOW

    with Visitor(address, urlencode(visit.to_query(""), doseq=True)) as visitor:

        def note(need: str, seconds: float) -> None:
            met.seconds.append((need, seconds))
            if places := visitor.places_shown():
                met.places.append(max(places))

        for turn, due in enumerate(turns):
            time.sleep(max(start + due - time.monotonic(), 0))
            page = PAGES[(turn + seat) % len(PAGES)]
            separates = page in ("learn", "separate") or (page == "mix" and visit is IN_A_ROOM)
            note(separation if separates else NO_SEPARATION, visitor.open(page))
            _change(visitor, visit, rng, separation, note)
            if page == "separate":
                label, _ = OVERALL["SDR" if visit is IN_A_ROOM else "SIR"]
                met.scores.append((visitor.query, visitor.widget(label).body))
    return met


def _change(
    visitor: Visitor,
    visit: Visit,
    rng: np.random.Generator,
    separation: str,
    note: Callable[[str, float], None],
) -> None:
    """What a student would try on the page that is open."""
    page, room = visitor.page, visit.settings.room
    if page == "mix" and room:
        (x, y, z), *others = room.sources
        moved = [(round(x + rng.uniform(-0.3, 0.3), 3), y, z), *others]
        note(separation, visitor.drag("plan", {"sources": moved, "microphones": room.microphones}))
    elif page == "mix":
        note(NO_SEPARATION, visitor.choose("matrix-0-0", f"{rng.uniform(0.2, 0.9):.4f}"))
    elif page == "detect":
        middle = len(visitor.widget("setting-epsilon").options) // 2
        note(NO_SEPARATION, visitor.slide("setting-epsilon", middle + int(rng.integers(4))))
    elif page == "learn" and visit is ON_THE_PAPER:
        note(separation, visitor.choose("start-0-0", f"{rng.uniform(0, 9):.3f}"))
    elif page == "learn":
        note(NO_SEPARATION, visitor.set_slider("view-round" if room else "view-stage", int(rng.integers(4))))
    elif room:
        note(separation, visitor.switch("setting-true_matrix", "true_matrix" not in visitor.query))
    else:
        note(separation, visitor.slide("setting-window_ms", int(rng.integers(2, 6))))

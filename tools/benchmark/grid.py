"""The tables of every method at every size, beside its peers, and through every interface."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from timeit import timeit

import ubss_core as ubss
from tools.benchmark import interfaces, peers
from tools.benchmark.cases import Case, room

SHAPES = ((2, 3), (3, 4), (3, 6), (4, 8))
PAN_POT = tuple(
    Case(*shape, seconds, rate) for shape, rate, seconds in product(SHAPES, (16_000, 48_000), (1, 10, 30))
)
ROOMS = (room(2, 2), room(2, 3), room(3, 4), room(2, 3, 2), room(2, 3, 10, 48_000))
# Each interface adds a cost that hardly depends on the case, so a few cases that cover every method do.
THROUGH_INTERFACES = {
    Case(3, 4): (),
    Case(2, 2): ("fastica",),
    room(2, 3): (),
    room(2, 2): ("auxiva", "ilrma"),
}
# Time grows linearly from 30 s on, so five minutes are run for the memory: the defaults, and the papers' own.
LONG = {
    Case(2, 3, 300, 48_000): ("wiener-net", "wiener-nmf", "ggd-mmse", "ggd-map", "l1"),
    Case(4, 8, 300, 16_000): ("wiener-net", "ggd-mmse"),
    room(2, 3, 300, 48_000): ("room-net",),
}

Rows = Iterator[list[str]]
Wanted = Callable[[str], bool]  # of a method's name


def beside_linprog(wanted: Wanted) -> Rows:
    names = list(filter(wanted, PAN_POT[0].separators))
    yield ["Case", "linprog, s", *_headings(names)]
    for case in PAN_POT:
        usual = Case(case.n_channels, case.n_sources)
        peer = _linprog_seconds(usual) * case.seconds * case.rate / (usual.seconds * usual.rate)
        timer = interfaces.library(case, interfaces.STEADY_CALLS if case == usual else 1)
        yield [str(case), f"{peer:.1f}", *(_ratio(peer, timer(name)) for name in names)]


@cache
def _linprog_seconds(case: Case) -> float:
    """Its time is proportional to the length, so one case of each shape is timed."""
    return timeit(partial(peers.linprog, case.mixtures(), case.matrix), number=1)


def estimators(wanted: Wanted) -> Rows:
    names = list(filter(wanted, PAN_POT[0].estimators))
    yield ["Case", *_headings(names)]
    for case in PAN_POT:
        yield [str(case), *map(partial(_seconds, interfaces.library(case)), names)]


def beside_room_peers(wanted: Wanted) -> Rows:
    names = list(filter(wanted, ROOMS[0].separators))
    yield ["Case", "ssspy, s", "pyroomacoustics, s", *_headings(names)]
    for case in ROOMS:
        peer_times = [
            timeit(partial(peer, case.mixtures(), case.n_sources), number=1)
            for peer in (peers.ssspy, peers.pyroomacoustics)
        ]
        timer = interfaces.library(case)
        ours = (_seconds(timer, name) if name in case.separators else "" for name in names)
        yield [str(case), *(f"{seconds:.1f}" for seconds in peer_times), *ours]


def through_interfaces(wanted: Wanted) -> Rows:
    yield ["Case", "Method", "Library", "Command", "Page"]
    for case, only in THROUGH_INTERFACES.items():
        if names := list(filter(wanted, only or (*case.separators, *case.estimators))):
            yield from _through_interfaces(case, names)


def _through_interfaces(case: Case, names: Sequence[str]) -> Rows:
    with interfaces.saved(case) as path, interfaces.page(case, path) as on_page:
        timers = interfaces.library(case), lambda name: interfaces.command(case, path, name)[0], on_page
        for name in names:
            yield [str(case), f"`{name}`", *(_seconds(timer, name) for timer in timers)]


def five_minutes(wanted: Wanted) -> Rows:
    yield ["Case", "Method", "Seconds", "Peak MB"]
    for case, names in LONG.items():
        with interfaces.saved(case) as path:
            for name in filter(wanted, names):
                seconds, megabytes = interfaces.command(case, path, name)
                yield [str(case), f"`{name}`", f"{seconds:.0f}", f"{megabytes:.0f}"]


def _headings(names: Sequence[str]) -> list[str]:
    return [f"`{name}`" for name in names]


def _ratio(peer: float, ours: float) -> str:
    return f"{peer / ours:.1f}" if peer < 20 * ours else f"{peer / ours:.0f}"


def _seconds(timer: interfaces.Timer, name: str) -> str:
    try:
        return f"{timer(name):.2f}"
    except ubss.InputError:  # on dense mixtures, ssd's default ε may pick too few points
        return "refused"

"""Vary one or two settings of a scene, over several methods and seeds."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from math import prod
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from ubss_core import metrics
from ubss_core.base.errors import InputError
from ubss_core.experiments.base import Row
from ubss_core.experiments.orders import column_order
from ubss_core.experiments.runner import CRASH, in_parallel
from ubss_core.methods import BEST_ROOM_MIXING_METHOD, MIXING_METHODS, SEPARATORS, look_up
from ubss_core.mixing.base import MixingEstimate
from ubss_core.plugins.carrying import Packed, in_the_tables
from ubss_core.scenes import runs
from ubss_core.scenes.arguments import (
    estimate_key,
    estimator_arguments,
    needs_estimate,
    scene_key,
    separator_arguments,
)
from ubss_core.scenes.axes import AXES, ESTIMATOR, MAX_VALUES, Value, look_up_axis, set_on
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.suiting import with_method
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads, gather

MAX_RUNS = 2000
SOURCES_IN_A_ROOM = 3  # with more before two microphones, all methods score so low that little can be seen


class Figures(NamedTuple):
    """What a sweep keeps of one run."""

    sir_db: float  # as in `Scores`: in a room it is the mean image SDR
    mixing_error: float  # NaN in a room
    seconds: float
    warning: str = ""
    error: str = ""


Measure = Callable[[Settings, Uploads], Figures]


def figures_of(outcome: Outcome) -> Figures:
    assert outcome.scores is not None
    truth = outcome.scene.mixing
    error = np.nan if truth is None else metrics.mixing_error(truth, outcome.separation.mixing)
    return Figures(outcome.scores.sir, error, outcome.seconds, " ".join(outcome.warnings))


def _measured(settings: Settings, uploads: Uploads) -> Figures:
    scene = _shared_scene(settings, uploads)
    estimate = _shared_estimate(settings, scene) if needs_estimate(settings) else None
    return figures_of(runs.separate(settings, scene, estimate))


# The methods at one point run one after another, on one scene and one estimate.
@cached(LRUCache(1), key=lambda settings, uploads: scene_key(settings), lock=Lock())
def _shared_scene(settings: Settings, uploads: Uploads) -> Scene:
    return runs.build_scene(settings, uploads)


@cached(
    LRUCache(1),
    key=lambda settings, scene: (estimate_key(settings), MIXING_METHODS[settings.mixing_method]),
    lock=Lock(),
)
def _shared_estimate(settings: Settings, scene: Scene) -> MixingEstimate:
    return runs.estimate_matrix(settings, scene)


@dataclass(frozen=True)
class Sweep:
    """A checked plan. Make one with `Sweep.plan`."""

    settings: Settings
    vary: tuple[tuple[str, tuple[Value, ...]], ...]  # each axis's name and values; numbers rise
    methods: tuple[str, ...]
    seeds: range
    shuffle: bool
    revisions: tuple[str, ...]  # of the methods, so that a plan with edited code is another plan
    own: tuple[Packed, ...] = ()  # the methods that another process must be handed

    @classmethod
    def plan(
        cls,
        vary: Mapping[str, Iterable[Value]],
        settings: Settings | None = None,
        methods: Sequence[str] | None = None,
        seeds: int = 3,
        shuffle: bool = False,
        max_runs: int = MAX_RUNS,
    ) -> "Sweep":
        """Refuses at once whatever is too large, out of range or without effect. See `sweep`."""
        settings = settings or Settings()
        if settings.recording:
            raise InputError("A sweep scores against the true sources, which a recording lacks. Mix a scene.")
        if len(vary) not in (1, 2):
            raise InputError(f"Vary one or two of {', '.join(AXES)}.", "vary")
        if not isinstance(seeds, int | np.integer) or seeds < 1:
            raise InputError("The number of seeds must be a whole number, 1 or more.", "seeds")
        axes = tuple((name, _values(name, values)) for name, values in vary.items())
        names = tuple(dict.fromkeys([methods] if isinstance(methods, str) else methods or [settings.method]))
        n_runs = prod(len(values) for _, values in axes) * len(names) * int(seeds)
        if n_runs > max_runs:
            raise InputError(
                f"This sweep has {n_runs:,} runs; the limit is {max_runs:,}. Use fewer values, methods or "
                "seeds.",
                "vary",
            )
        settings.changed(seed=settings.seed + seeds - 1)
        estimators = dict(axes).get(ESTIMATOR, ())
        kinds = [_with_methods(settings, name, one) for one in estimators or [None] for name in names]
        for name, values in axes:
            _check_axis(name, values, kinds)
        rows = [SEPARATORS[name] for name in names] + [MIXING_METHODS[kind.mixing_method] for kind in kinds]
        revisions = tuple(row.revision for row in rows)
        return cls(settings, axes, names, range(settings.seed, settings.seed + seeds), shuffle, revisions)

    @property
    def score(self) -> str:
        """The table's column for it: eq. 28's SIR, or in a room the mean image SDR."""
        return "sdr_db" if self.settings.room else "sir_db"

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.vary]

    @property
    def points(self) -> list[Row]:
        """Every run's coordinates. A seed is finished before the next, so whole curves appear early."""
        grid = product(self.seeds, *(values for _, values in self.vary), self.methods)
        return [dict(zip(["seed", *self.names, "method"], point, strict=True)) for point in grid]

    def settings_at(self, point: Row) -> Settings:
        """The settings of one of `points`, or of a row of the table."""
        seeded = self.settings.changed(seed=int(point["seed"]))
        settings = _with_methods(seeded, point["method"], point.get(ESTIMATOR))
        for name in AXES:
            if name in self.names:
                settings = set_on(settings, name, point[name])
        if not self.shuffle:
            return settings
        order = column_order(len(settings.sources), settings.seed - self.seeds.start, self.seeds.start)
        if room := settings.room:
            return settings.changed(room=room.changed(sources=np.array(room.sources)[order]))
        return settings.changed(matrix=np.array(settings.matrix)[:, order])

    def row(self, point: Row, figures: Figures) -> Row:
        return point | {self.score: figures.sir_db} | figures._asdict()

    def run(
        self,
        points: Sequence[Row],
        uploads: Uploads = NO_UPLOADS,
        measure: Measure = _measured,
        **running: Any,
    ) -> Generator[Row]:
        """Yield the row of each of `points` as it is done. `running` is as for `in_parallel`."""
        own = gather(self.settings.sources, uploads)
        tasks = [partial(_row, self, point, own, measure) for point in points]

        def crashed(position: int) -> Row:
            return self.row(points[position], Figures(np.nan, np.nan, np.nan, error=CRASH))

        with closing(in_parallel(tasks, code=self.revisions, crashed=crashed, **running)) as results:
            for _, row in results:
                yield row

    def table(self, rows: Iterable[Row]) -> pd.DataFrame:
        """The rows so far, in the order of the axes, methods and seeds."""

        def place(row: Row) -> tuple[int, ...]:
            along = (values.index(row[name]) for name, values in self.vary)
            return *along, self.methods.index(row["method"]), row["seed"]

        measured = [self.score] if self.settings.room else [self.score, "mixing_error"]
        columns = [*self.names, "method", "seed", *measured, "seconds", "warning", "error"]
        return pd.DataFrame(sorted(rows, key=place), columns=columns)


def with_a_room_for(names: Iterable[str], settings: Settings) -> Settings:
    """The scene, with its first sources put in a room if it has none and one of these axes needs one."""
    if settings.room or not any(look_up_axis(name).kind == "room" for name in names):
        return settings
    sources = settings.sources[:SOURCES_IN_A_ROOM]
    return settings.changed(sources=sources, room=LAYOUTS["spaced"].room(len(sources)))


def _with_methods(settings: Settings, method: str, estimator: str | None) -> Settings:
    if estimator:
        return settings.changed(method=method, mixing_method=estimator, true_matrix=False)
    if settings.room and settings.mixing_method == BEST_ROOM_MIXING_METHOD:
        return settings.changed(**with_method(settings, method))  # a pan-pot method brings its own estimator
    return settings.changed(method=method)


def _values(name: str, values: Iterable[Value]) -> tuple[Value, ...]:
    look_up_axis(name)
    if name == ESTIMATOR:
        if not (names := tuple(look_up(MIXING_METHODS, value).name for value in dict.fromkeys(values))):
            raise InputError("No estimator is chosen, so there is nothing to vary. Pick one or more.", name)
        return names
    try:
        numbers = [float(value) for value in islice(values, MAX_VALUES + 1)]
    except (TypeError, ValueError):
        raise InputError(f"{name}: give a list of numbers.", name) from None
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise InputError(f"{name}: the limit is 1 to {MAX_VALUES} values.", name)
    return tuple(sorted(set(numbers)))


def _check_axis(name: str, values: tuple[Value, ...], by_method: list[Settings]) -> None:
    first = by_method[0]
    if AXES[name].kind not in (None, first.kind):
        raise InputError(
            f"{name} belongs to a {AXES[name].kind} scene, and this one is a {first.kind}. Use such a scene.",
            name,
        )
    misplaced = []
    for value in values:
        try:
            set_on(first, name, value)
        except InputError as error:
            # A column turned onto a third one, or a source moved through a wall, fails only its own points.
            misplaced.append(error.field in ("matrix", "room"))
            if not misplaced[-1] or (first.room and len(misplaced) == len(values)):
                raise
    if name == ESTIMATOR and not any(map(needs_estimate, by_method)):
        raise InputError("These methods find the mixing themselves. Add one that takes an estimate.", name)
    if name == "window_ms" and first.domain == "time":
        raise InputError("The time domain has no window. Vary something else, or use the STFT.", name)
    if name == "window_ms" and not any(map(_uses_the_window, by_method)):
        raise InputError(
            "window_ms has no effect on these methods, which choose their own windows or need none. "
            "Add a method such as ggd-mmse or l1.",
            name,
        )
    used = {option for settings in by_method for option in separator_arguments(settings)}
    used |= {
        option for settings in filter(needs_estimate, by_method) for option in estimator_arguments(settings)
    }
    if AXES[name].option and name not in used:
        remedy = (
            "Estimate the matrix with ssd" if name in ("epsilon", "loudest") else "Add the method ggd-mmse"
        )
        raise InputError(f"{name} has no effect on these methods. {remedy}.", name)


def _uses_the_window(settings: Settings) -> bool:
    by_estimator = needs_estimate(settings) and not MIXING_METHODS[settings.mixing_method].own_stft
    # A fixed blend of the channels is the same in any transform.
    by_separator = not SEPARATORS[settings.method].own_stft and settings.method != "pinv"
    return by_estimator or by_separator


def _row(plan: Sweep, point: Row, uploads: Uploads, measure: Measure) -> Row:
    try:
        with in_the_tables(plan.own):
            figures = measure(plan.settings_at(point), uploads)
    except InputError as error:
        figures = Figures(np.nan, np.nan, np.nan, error=str(error))
    return plan.row(point, figures)

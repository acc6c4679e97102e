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
from ubss_core.base.progress import Progress, no_progress
from ubss_core.experiments.axes import AXES, MAX_VALUES, look_up_axis, set_on
from ubss_core.experiments.base import Row
from ubss_core.experiments.orders import column_order
from ubss_core.experiments.runner import in_parallel
from ubss_core.methods import MIXING_METHODS, SEPARATORS
from ubss_core.mixing.base import MixingEstimate
from ubss_core.scenes import runs
from ubss_core.scenes.arguments import (
    estimate_key,
    estimator_arguments,
    separator_arguments,
    uses_true_matrix,
)
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.uploads import NO_UPLOADS, Uploads, gather

MAX_RUNS = 2000


class Figures(NamedTuple):
    """What a sweep keeps of one run."""

    sir_db: float
    mixing_error: float
    seconds: float
    warning: str = ""
    error: str = ""


Measure = Callable[[Settings, Uploads], Figures]


def figures_of(outcome: Outcome) -> Figures:
    assert outcome.scores is not None and outcome.scene.mixing is not None
    error = metrics.mixing_error(outcome.scene.mixing, outcome.separation.mixing)
    return Figures(outcome.scores.sir, error, outcome.seconds, " ".join(outcome.warnings))


def _measured(settings: Settings, uploads: Uploads) -> Figures:
    scene = runs.build_scene(settings, uploads)
    estimate = None if uses_true_matrix(settings) else _shared_estimate(settings, scene)
    return figures_of(runs.separate(settings, scene, estimate))


@cached(LRUCache(1), key=lambda settings, scene: estimate_key(settings), lock=Lock())
def _shared_estimate(settings: Settings, scene: Scene) -> MixingEstimate:
    """The methods at one point run one after another, on one matrix."""
    return runs.estimate_matrix(settings, scene)


@dataclass(frozen=True)
class Sweep:
    """A checked plan. Make one with `Sweep.plan`."""

    settings: Settings
    vary: tuple[tuple[str, tuple[float, ...]], ...]  # each axis's name and rising values
    methods: tuple[str, ...]
    seeds: range
    shuffle: bool

    @classmethod
    def plan(
        cls,
        vary: Mapping[str, Iterable[float]],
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
        if settings.room:
            raise InputError("A sweep varies a matrix scene, and this one is a room. Use a matrix.", "room")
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
        by_method = [settings.changed(method=name) for name in names]
        for name, values in axes:
            _check_axis(name, values, by_method)
        return cls(settings, axes, names, range(settings.seed, settings.seed + seeds), shuffle)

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
        settings = self.settings.changed(method=point["method"], seed=int(point["seed"]))
        for name in AXES:
            if name in self.names:
                settings = set_on(settings, name, float(point[name]))
        if self.shuffle:
            order = column_order(len(settings.sources), settings.seed - self.seeds.start, self.seeds.start)
            settings = settings.changed(matrix=np.array(settings.matrix)[:, order])
        return settings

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
        with closing(in_parallel(tasks, **running)) as results:
            for _, row in results:
                yield row

    def table(self, rows: Iterable[Row]) -> pd.DataFrame:
        """The rows so far, in the order of the axes, methods and seeds."""
        ordered = sorted(
            rows, key=lambda r: (*map(r.get, self.names), self.methods.index(r["method"]), r["seed"])
        )
        return pd.DataFrame(ordered, columns=[*self.names, "method", "seed", *Figures._fields])


def sweep(
    vary: Mapping[str, Iterable[float]],
    settings: Settings | None = None,
    *,
    methods: Sequence[str] | None = None,
    seeds: int = 3,
    shuffle: bool = False,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Score every combination of values, such as `{"snr_db": [10, 20]}`: a table with one row a run.

    settings: the scene and everything that stays fixed; by default the app's opening scene.
    seeds: how many. A seed redraws the noise, synthetic sources and random starts.
    shuffle: seeds after the first also deal the matrix's columns to the sources, each in another order.

    A run that fails has its message under `error`, and no scores.
    """
    plan = Sweep.plan(vary, settings, methods, seeds, shuffle)
    return plan.table(plan.run(plan.points, jobs=jobs, progress=progress))


def _values(name: str, values: Iterable[float]) -> tuple[float, ...]:
    look_up_axis(name)
    try:
        numbers = [float(value) for value in islice(values, MAX_VALUES + 1)]
    except (TypeError, ValueError):
        raise InputError(f"{name}: give a list of numbers.", name) from None
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise InputError(f"{name}: the limit is 1 to {MAX_VALUES} values.", name)
    return tuple(sorted(set(numbers)))


def _check_axis(name: str, values: tuple[float, ...], by_method: list[Settings]) -> None:
    first = by_method[0]
    for value in values:
        try:
            set_on(first, name, value)
        except InputError as error:
            if error.field != "matrix":  # a column turned onto a third one fails only its own points
                raise
    if name == "window_ms" and first.domain == "time":
        raise InputError("The time domain has no window. Vary something else, or use the STFT.", name)
    if name == "window_ms" and not any(map(_uses_the_window, by_method)):
        raise InputError(
            "window_ms has no effect on these methods, which choose their own windows or need none. "
            "Add a method such as ggd-mmse or l1.",
            name,
        )
    used = {option for settings in by_method for option in separator_arguments(settings)}
    if not first.true_matrix:
        used |= estimator_arguments(first).keys()
    if AXES[name].option and name not in used:
        remedy = (
            "Estimate the matrix with ssd" if name in ("epsilon", "loudest") else "Add the method ggd-mmse"
        )
        raise InputError(f"{name} has no effect on these methods. {remedy}.", name)


def _uses_the_window(settings: Settings) -> bool:
    by_estimator = not settings.true_matrix and not MIXING_METHODS[settings.mixing_method].own_stft
    # A fixed blend of the channels is the same in any transform.
    by_separator = not SEPARATORS[settings.method].own_stft and settings.method != "pinv"
    return by_estimator or by_separator


def _row(plan: Sweep, point: Row, uploads: Uploads, measure: Measure) -> Row:
    try:
        figures = measure(plan.settings_at(point), uploads)
    except InputError as error:
        figures = Figures(np.nan, np.nan, np.nan, error=str(error))
    return point | figures._asdict()

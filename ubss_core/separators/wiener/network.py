"""Running a network: on onnxruntime, and a tile of the TF plane at a time."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.threads import THREADS
from ubss_core.separators.wiener.stage import BIN_MULTIPLE
from ubss_core.signals.blocks import equal_spans

TILE_POINTS = 170_000  # source TF points that a thread takes at a time
MARGIN_BINS, MARGIN_FRAMES = 24, 8  # what a tile reads beyond its ends


class Run(NamedTuple):
    """A tile's extent along one axis."""

    kept: slice
    seen: slice  # with the margins

    @property
    def kept_of_seen(self) -> slice:
        return slice(self.kept.start - self.seen.start, self.kept.stop - self.seen.start)


Tile = tuple[Run, Run]  # bins, frames
Watch = Callable[[str, Array], None]  # is shown each stage's label, and the signals after it


def stage_label(window_ms: float, low_hz: float, high_hz: float) -> str:
    return f"{window_ms:g} ms, {low_hz / 1000:.3g} to {high_hz / 1000:.3g} kHz"


@cache
def load_network(weights: Path) -> Any:
    """An onnxruntime session that keeps to the thread that calls it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape of tile
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def tiles(n_sources: int, n_bins: int, n_frames: int) -> Iterator[Tile]:
    """Cover the plane with tiles that share the work evenly among the threads and bound their memory."""
    count = THREADS * ceil(n_sources * n_bins * n_frames / (THREADS * TILE_POINTS))
    # Tiles shaped like their margins waste the least on them.
    rows = max(1, round(np.sqrt(count * (n_bins / MARGIN_BINS) / (n_frames / MARGIN_FRAMES))))
    return product(runs(n_bins, rows, MARGIN_BINS), runs(n_frames, ceil(count / rows), MARGIN_FRAMES))


def runs(length: int, count: int, margin: int) -> list[Run]:
    """Up to `count` runs that cover range(length) and start on the multiples that the network halves."""
    count = max(1, min(count, length // (2 * margin)))
    return [
        Run(kept, slice(max(kept.start - margin, 0), min(kept.stop + margin, length)))
        for kept in equal_spans(length, count, BIN_MULTIPLE)
    ]

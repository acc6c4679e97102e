"""`wiener-net`: the posterior mean, with variances from a small trained network."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import product
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.paths import ASSETS
from ubss_core.base.progress import Progress
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.local import LOCAL_WINDOW_MS, Stretch, local_sources, stretch_separator
from ubss_core.separators.wiener.stage import Stage, Step, coupling
from ubss_core.signals.blocks import equal_spans

WEIGHTS = ASSETS / "models" / "wiener-net.onnx"

# Each stage's window in ms, and the frequency in Hz up to which it works. Every change of window shows
# the network something new, and most of the error lies in the low bands.
SCHEDULE = (
    (48, 24_000), (96, 4000), (32, 4000), (64, 4000), (128, 2000),
    (48, 2000), (96, 2000), (32, 2000), (192, 1000), (64, 1000),
)  # fmt: skip

THREADS = 2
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


def prepare(problem: Problem) -> Separator:
    return stretch_separator(problem, partial(estimate, network=load_network(WEIGHTS)))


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


def estimate(
    stretch: Stretch, progress: Progress, network: Any, schedule: Sequence[tuple[float, float]] = SCHEDULE
) -> Array:
    """The stretch's sources, (M, k). Between stages they pass through the time domain."""
    sources = local_sources(stretch)
    previous_ms: float = LOCAL_WINDOW_MS
    with ThreadPoolExecutor(THREADS) as threads:
        for depth, (window_ms, top_hz) in enumerate(schedule):
            stft = stretch.stft(window_ms)
            mixtures, coefficients = threads.map(stft.forward, (stretch.mixtures, sources))
            band = stretch.band(stft, top_hz)
            step = Step(window_ms, previous_ms, depth)
            refined = coefficients.copy()
            refine = partial(_refine, network, step, stretch.mixing, mixtures, coefficients, refined)
            list(threads.map(refine, _tiles(*coefficients[band].shape)))
            del mixtures, coefficients, refine
            sources, previous_ms = stft.inverse(refined, sources.shape[1]), window_ms
            progress((depth + 1) / len(schedule))
    return sources


def _tiles(n_sources: int, n_bins: int, n_frames: int) -> Iterator[Tile]:
    """Cover the plane with tiles that share the work evenly among the threads and bound their memory."""
    count = THREADS * ceil(n_sources * n_bins * n_frames / (THREADS * TILE_POINTS))
    # Tiles shaped like their margins waste the least on them.
    rows = max(1, round(np.sqrt(count * (n_bins / MARGIN_BINS) / (n_frames / MARGIN_FRAMES))))
    return product(_runs(n_bins, rows, MARGIN_BINS), _runs(n_frames, ceil(count / rows), MARGIN_FRAMES))


def _runs(length: int, count: int, margin: int) -> list[Run]:
    """Up to `count` runs that cover range(length) and start on multiples of 8."""
    count = max(1, min(count, length // (2 * margin)))
    return [
        Run(kept, slice(max(kept.start - margin, 0), min(kept.stop + margin, length)))
        for kept in equal_spans(length, count, 8)
    ]


def _refine(
    network: Any, step: Step, mixing: Array, mixtures: Array, sources: Array, out: Array, tile: Tile
) -> None:
    """Write one tile of better coefficients to `out`, which is shaped like `sources`, (M, bins, frames)."""
    bins, frames = tile
    seen = np.s_[:, bins.seen, frames.seen]
    stage = Stage.of(mixtures[seen].copy(), sources[seen].copy(), mixing, step.window_ms, bins.seen.start)
    inputs = {"features": stage.features, "coupling": coupling(mixing), "settings": step.settings}
    refined = stage.refined(network.run(None, inputs)[0])
    out[:, bins.kept, frames.kept] = refined[:, bins.kept_of_seen, frames.kept_of_seen]

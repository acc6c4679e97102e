"""`wiener-net`: the posterior mean, with variances from a small trained network."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ubss_core.kinds import Array
from ubss_core.paths import ASSETS
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.local import LOCAL_WINDOW_MS, Scene, local_sources, scene_separator
from ubss_core.separators.wiener.stage import Stage, Step, coupling

WEIGHTS = ASSETS / "models" / "wiener-net.onnx"

# Each stage's window in ms, and the frequency in Hz up to which it works. Every change of window shows
# the network something new, and most of the error lies in the low bands.
SCHEDULE = (
    (64, np.inf),
    (32, 8000),
    (128, 4000),
    (48, 4000),
    (96, 2000),
    (32, 2000),
    (128, 2000),
    (48, 2000),
)

THREADS = 2
TILE_POINTS = 350_000  # source TF points that a thread takes at a time
MARGIN_FRAMES = 12  # what a tile reads beyond its ends


def prepare(problem: Problem) -> Separator:
    return scene_separator(problem, partial(estimate, network=load_network(WEIGHTS)))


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


def estimate(scene: Scene, network: Any, schedule: Sequence[tuple[float, float]] = SCHEDULE) -> Array:
    """The scene's sources, (M, k). Between stages they pass through the time domain."""
    sources = local_sources(scene)
    previous_ms: float = LOCAL_WINDOW_MS
    with ThreadPoolExecutor(THREADS) as threads:
        for depth, (window_ms, top_hz) in enumerate(schedule):
            stft = scene.stft(window_ms)
            mixtures, coefficients = threads.map(stft.forward, (scene.mixtures, sources))
            band = scene.band(stft, top_hz)
            step = Step(window_ms, previous_ms, depth)
            refine = partial(_refine, network, step, mixtures[band], coefficients[band], scene.mixing)
            tiles = list(threads.map(refine, _tiles(*coefficients[band].shape)))
            np.concatenate(tiles, axis=2, out=coefficients[band])
            sources, previous_ms = stft.inverse(coefficients, sources.shape[1]), window_ms
    return sources


def _tiles(n_sources: int, n_bins: int, n_frames: int) -> list[slice]:
    """Runs of frames that share the work evenly among the threads and bound their memory."""
    count = THREADS * -(-n_sources * n_bins * n_frames // (THREADS * TILE_POINTS))
    count = max(1, min(count, n_frames // (2 * MARGIN_FRAMES)))
    return [slice(*ends) for ends in pairwise(i * n_frames // count for i in range(count + 1))]


def _refine(network: Any, step: Step, mixtures: Array, sources: Array, mixing: Array, tile: slice) -> Array:
    """Better coefficients for one tile of frames, (M, bins, frames of the tile)."""
    start = max(tile.start - MARGIN_FRAMES, 0)
    seen = np.s_[..., start : tile.stop + MARGIN_FRAMES]
    stage = Stage.of(mixtures[seen].copy(), sources[seen].copy(), mixing, step.window_ms)
    inputs = {"features": stage.features, "coupling": coupling(mixing), "settings": step.settings}
    return stage.refined(network.run(None, inputs)[0])[..., tile.start - start : tile.stop - start]

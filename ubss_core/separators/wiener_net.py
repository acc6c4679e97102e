"""`wiener-net`: the posterior mean, with variances from a small trained network."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.paths import ASSETS
from ubss_core.base.progress import Progress
from ubss_core.base.threads import THREADS
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.wiener.filter import in_bins
from ubss_core.separators.wiener.local import LOCAL_WINDOW_MS, Stretch, local_sources, stretch_separator
from ubss_core.separators.wiener.network import Tile, Watch, load_network, stage_label, tiles
from ubss_core.separators.wiener.stage import Stage, Step, coupling

WEIGHTS = ASSETS / "models" / "wiener-net.onnx"

# Each stage's window in ms, and the frequency in Hz up to which it works. Every change of window shows the
# network something new. Most of the error lies in the low bands, and the treble gains from short windows.
SCHEDULE = (
    (48, 24_000), (96, 2000), (24, 16_000), (64, 2000), (128, 1000), (32, 1000),
    (10, 12_000), (48, 2000), (320, 1000), (32, 8000), (128, 2000), (16, 2000), (64, 1000),
)  # fmt: skip
# With fewer sources a channel than this, the error is small after a few stages, and the rest add little.
CROWDED, FEW_STAGES = 1.5, 6


def prepare(problem: Problem) -> Separator:
    return stretch_separator(problem, partial(estimate, network=load_network(WEIGHTS)))


def estimate(
    stretch: Stretch,
    progress: Progress,
    network: Any,
    schedule: Sequence[tuple[float, float]] | None = None,
    watch: Watch | None = None,
) -> Array:
    """The stretch's sources, (M, k). Between stages they pass through the time domain."""
    if schedule is None:
        n_channels, n_sources = stretch.mixing.shape
        schedule = SCHEDULE if n_sources >= CROWDED * n_channels else SCHEDULE[:FEW_STAGES]
    sources = local_sources(stretch)
    if watch:
        watch("Start: local variances", sources)
    previous_ms: float = LOCAL_WINDOW_MS
    with ThreadPoolExecutor(THREADS) as threads:
        for depth, (window_ms, top_hz) in enumerate(schedule):
            stft = stretch.stft(window_ms)
            mixtures, coefficients = threads.map(stft.forward, (stretch.mixtures, sources))
            band = stretch.band(stft, top_hz)
            step = Step(window_ms, previous_ms, depth)
            refined = coefficients.copy()
            refine = partial(
                _refine,
                network,
                step,
                stretch.mixing,
                stretch.noise_in(stft),
                mixtures,
                coefficients,
                refined,
            )
            list(threads.map(refine, tiles(*coefficients[band].shape)))
            del mixtures, coefficients, refine
            sources, previous_ms = stft.inverse(refined, sources.shape[1]), window_ms
            if watch:
                watch(stage_label(window_ms, 0, min(top_hz, stretch.sample_rate / 2)), sources)
            progress((depth + 1) / len(schedule))
    return sources


def _refine(
    network: Any,
    step: Step,
    mixing: Array,
    noise: Array | None,
    mixtures: Array,
    sources: Array,
    out: Array,
    tile: Tile,
) -> None:
    """Write one tile of better coefficients to `out`, which is shaped like `sources`, (M, bins, frames)."""
    bins, frames = tile
    seen = np.s_[:, bins.seen, frames.seen]
    stage = Stage.of(
        mixtures[seen].copy(),
        sources[seen].copy(),
        mixing,
        step.window_ms,
        bins.seen.start,
        in_bins(noise, bins.seen),
    )
    inputs = {"features": stage.features, "coupling": coupling(mixing), "settings": step.settings}
    refined = stage.refined(network.run(None, inputs)[0])
    out[:, bins.kept, frames.kept] = refined[:, bins.kept_of_seen, frames.kept_of_seen]

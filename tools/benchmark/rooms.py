"""The room methods beside what a Python user would otherwise run: ssspy's cACGMM."""

from collections.abc import Iterator
from functools import partial
from statistics import median
from timeit import repeat

import numpy as np

import ubss_core as ubss
from tools.evaluate_rooms import simulated
from ubss_core.base.arrays import Array
from ubss_core.scenes.sources import CLIP_RATE

METHODS = ("room-net", "cacgmm", "duet", "ggd-mmse", "l1", "mask")
SECONDS = 10
PEER_ITERATIONS = 50


def ssspy(mixtures: Array, n_sources: int) -> Array:
    """With its defaults, on a 2048-sample STFT with a hop of 512."""
    from ssspy.bss.cacgmm import CACGMM  # in the "benchmark" extra

    stft = ubss.Stft(2048, 512)
    method = CACGMM(n_sources=n_sources, rng=np.random.default_rng(0))
    return stft.inverse(method(stft.forward(mixtures), n_iter=PEER_ITERATIONS), mixtures.shape[1])


def rows() -> Iterator[list[str]]:
    """10 s, 16 kHz, 2 × 3; the median of three warm, blind calls."""
    yield ["Method", "Seconds", "Times faster"]
    mixtures = np.tile(simulated(0, 2, 3).sum(axis=0), 2)[:, : SECONDS * CLIP_RATE]
    peer = min(repeat(partial(ssspy, mixtures, 3), number=1, repeat=2))
    yield ["ssspy", f"{peer:.2f}", "1"]
    for name in METHODS:
        seconds = median(
            repeat(partial(ubss.separate, mixtures, CLIP_RATE, 3, method=name), number=1, repeat=4)[1:]
        )
        yield [f"`{name}`", f"{seconds:.2f}", f"{peer / seconds:.1f}"]

"""Long recordings, a block at a time, so that memory stays flat and time grows linearly."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress, part_of

BLOCK = 1 << 19  # samples
FITTING_PIECES = 32
CACHE_VALUES = 1 << 16  # working arrays of this size stay in the processor's cache
FEWEST_POINTS = 64  # in a shorter run, NumPy's overhead outweighs the cache


def spans(length: int, size: int | None = None, step: int = 1) -> list[slice]:
    """Equal runs of at most about `size` that cover range(length) and start on multiples of `step`."""
    return equal_spans(length, ceil(length / (size or BLOCK)), step)


def equal_spans(length: int, count: int, step: int = 1) -> list[slice]:
    """`count` such runs."""
    starts = [i * length // count // step * step for i in range(count)]
    return [slice(start, stop) for start, stop in pairwise([*starts, length])]


def in_spans(solve: Callable[[Array], Array], points: Array, values_per_point: int) -> Array:
    """Apply `solve`, (m, points) -> (rows, points), to a cache-sized run of points at a time."""
    size = max(FEWEST_POINTS, CACHE_VALUES // values_per_point)
    return np.concatenate([solve(points[:, span]) for span in spans(points.shape[1], size)], axis=1)


def fitting_excerpt(signals: Array, n_pieces: int = FITTING_PIECES) -> Array:
    """All of a short signal (..., n), or the loudest piece from each stretch of a long one, joined."""
    if signals.shape[-1] <= BLOCK:
        return signals
    length = BLOCK // n_pieces
    chosen = []
    for stretch in np.array_split(signals, n_pieces, axis=-1):
        pieces = [
            stretch[..., start : start + length] for start in range(0, stretch.shape[-1] - length + 1, length)
        ]
        chosen.append(max(pieces, key=lambda piece: np.abs(piece).max()))
    return np.concatenate(chosen, axis=-1)


def stitch(
    process: Callable[[slice, Progress], Array],
    out: Array,
    margin: int,
    step: int,
    progress: Progress = no_progress,
    size: int | None = None,
) -> None:
    """Fill `out` (..., n) with `process` of each block, widened by `margin` samples on both sides.

    Blocks start on multiples of `step`, the STFT's hop, so they share one grid of frames. Neighbours are
    cross-faded around their border, well away from either one's edge effects.
    """
    n_samples = out.shape[-1]
    margin = ceil(margin / step) * step
    half = margin // 4
    rise = (np.arange(2 * half) + 0.5) / max(2 * half, 1)
    for span in spans(n_samples, size, step):
        start = max(span.start - margin, 0)
        within = part_of(progress, span.start / n_samples, span.stop / n_samples)
        block = process(slice(start, min(span.stop + margin, n_samples)), within)
        first, last = span.start, min(span.stop + half, n_samples)
        if span.start:
            fade = slice(first - half, first + half)
            out[..., fade] += rise * (block[..., fade.start - start : fade.stop - start] - out[..., fade])
            first = fade.stop
        out[..., first:last] = block[..., first - start : last - start]
        progress(span.stop / n_samples)

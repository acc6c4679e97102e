"""Long recordings, a block at a time, so that memory stays flat and time grows linearly."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ubss_core.kinds import Array, Progress, no_progress, part_of

BLOCK = 1 << 19  # samples
FITTING_PIECES = 32


def spans(n_samples: int, block: int | None = None, step: int = 1) -> list[slice]:
    """Equal runs of at most about `block` samples that cover the signal and start on multiples of `step`."""
    count = -(-n_samples // (block or BLOCK))
    starts = [i * n_samples // count // step * step for i in range(count)]
    return [slice(start, stop) for start, stop in pairwise([*starts, n_samples])]


def fitting_excerpt(signals: Array) -> Array:
    """All of a short signal (rows, n), or the loudest piece from each stretch of a long one, joined."""
    if signals.shape[1] <= BLOCK:
        return signals
    piece = BLOCK // FITTING_PIECES
    chosen = []
    for stretch in np.array_split(signals, FITTING_PIECES, axis=1):
        pieces = stretch[:, : stretch.shape[1] // piece * piece].reshape(len(signals), -1, piece)
        chosen.append(pieces[:, np.abs(pieces).max(axis=(0, 2)).argmax()])
    return np.concatenate(chosen, axis=1)


def stitch(
    process: Callable[[slice, Progress], Array],
    out: Array,
    margin: int,
    step: int,
    progress: Progress = no_progress,
) -> None:
    """Fill `out` (rows, n) with `process` of each block, widened by `margin` samples on both sides.

    Blocks start on multiples of `step`, the STFT's hop, so they share one grid of frames. Neighbours are
    cross-faded around their border, well away from either one's edge effects.
    """
    n_samples = out.shape[1]
    margin = -(-margin // step) * step
    half = margin // 4
    rise = (np.arange(2 * half) + 0.5) / max(2 * half, 1)
    for span in spans(n_samples, step=step):
        start = max(span.start - margin, 0)
        within = part_of(progress, span.start / n_samples, span.stop / n_samples)
        block = process(slice(start, min(span.stop + margin, n_samples)), within)
        first, last = span.start, min(span.stop + half, n_samples)
        if span.start:
            fade = slice(first - half, first + half)
            out[:, fade] += rise * (block[:, fade.start - start : fade.stop - start] - out[:, fade])
            first = fade.stop
        out[:, first:last] = block[:, first - start : last - start]
        progress(span.stop / n_samples)

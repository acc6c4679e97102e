"""SiSEC's image criteria beside mir_eval's, and what an evaluation costs."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

import ubss_core as ubss
from tools import demo_cases
from ubss_core.base.arrays import Array
from ubss_core.image_criteria import CRITERIA
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import CLIP_RATE, SETS

SECONDS = 10


def _timed(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    began = perf_counter()
    result = call(*arguments, **keywords)
    return perf_counter() - began, result


def _scenes() -> Iterator[tuple[str, Array]]:
    voices = ubss.load_sources(SETS["speech"][:4], SECONDS)
    turns = np.radians([15, 35, 55, 75])
    yield "Pan-pot, 2 × 4", np.column_stack([np.cos(turns), np.sin(turns)])[:, :, None] * voices[:, None]
    for count in 3, 4:
        yield f"Room, 2 × {count}", ubss.simulate(voices[:count], CLIP_RATE, LAYOUTS["sisec"].room(count))


def criteria() -> Iterator[list[str]]:
    """mir_eval is given the pairing, which spares it all but M of its M² projections."""
    from mir_eval.separation import bss_eval_images  # in the "benchmark" extra

    yield ["Scene", "image_scores (s)", "mir_eval (s)", "Times faster", "Largest difference (dB)"]
    for name, images in _scenes():
        found = ubss.separate(images.sum(axis=0), CLIP_RATE, len(images)).images
        seconds, ours = _timed(ubss.image_scores, images, found)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            peer, theirs = _timed(bss_eval_images, images.mT, found[ours.order].mT, False)
        difference = np.abs(np.subtract([getattr(ours, key) for key in CRITERIA], theirs[:4])).max()
        yield [name, f"{seconds:.2f}", f"{peer:.1f}", f"{peer / seconds:.0f}", f"{difference:.3f}"]


def evaluation() -> Iterator[list[str]]:
    """The twelve demo cases, with wiener-net and l1 beside the two yardsticks."""
    yield ["Run", "Seconds"]
    with TemporaryDirectory() as folder:
        demo_cases.write(cases := Path(folder) / "cases")
        for name in "From the start", "Resumed, with nothing left to do":
            seconds, _ = _timed(ubss.evaluate, cases, ["wiener-net", "l1"], Path(folder) / "results")
            yield [name, f"{seconds:.1f}"]

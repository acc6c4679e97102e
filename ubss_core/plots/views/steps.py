"""A method's sound and score at each step of its work."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress, part_of
from ubss_core.scenes.runs import as_heard, scores_of
from ubss_core.scenes.scene import Scene
from ubss_core.separators.network_stages import network_stages
from ubss_core.spatial.images import Images
from ubss_core.spatial.models import as_spatial

MOST_VALUES = 1 << 21  # in one step's images. Some twenty steps are held at once.
WORKING_SHARE = 0.8  # of the progress bar; the rest is scoring


@dataclass(frozen=True)
class Step:
    label: str
    sounds: Array  # (M, n), or (M, 2, n) in stereo. Float16 at a peak of 1 is enough to listen to
    peak: float  # what they were divided by
    order: Array  # (M,) the output that each source is matched with
    overall: float | None  # dB in the scene's measure; None without ground truth
    each: Array | None  # (M,)

    @classmethod
    def of(cls, label: str, scene: Scene, found: Images) -> "Step":
        scores = scores_of(scene, found)
        order = scores.order if scores else np.arange(len(found))
        sounds = np.array([as_heard(scene, found, scores, source) for source in range(len(order))])
        peak = float(np.abs(sounds).max()) or 1.0
        kept = (sounds / peak).astype(np.float16)
        return cls(
            label, kept, peak, order, scores.sir if scores else None, scores.source_sir if scores else None
        )


def opening(scene: Scene, n_sources: int) -> Scene:
    """As much of the scene's start as can be watched step by step."""
    length = MOST_VALUES // (n_sources * len(scene.mixtures))
    cut = {name: getattr(scene, name) for name in ("mixtures", "sources", "images")}
    return replace(scene, **{name: v[..., :length] for name, v in cut.items() if v is not None})


def of_network(scene: Scene, mixing: Any, progress: Progress = no_progress) -> list[Step]:
    """`wiener-net` for a matrix, or `room-net` for a `Delayed`. Empty if no network is needed."""
    spatial = as_spatial(mixing, len(scene.mixtures), None)
    scene = opening(scene, mixing.shape[1])
    stages = network_stages(scene.mixtures, scene.sample_rate, spatial, part_of(progress, 0, WORKING_SHARE))
    steps = []
    for label, parts in stages:
        steps.append(Step.of(label, scene, parts))
        part_of(progress, WORKING_SHARE, 1)(len(steps) / len(stages))
    return steps

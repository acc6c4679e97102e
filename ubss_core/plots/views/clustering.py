"""Spatial clustering, round by round: its masks, the order of its sources in each bin, and its sound."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.plots.views.steps import Step, opening
from ubss_core.scenes.scene import Scene
from ubss_core.separators.cacgmm import ROUNDS, WINDOW_MS
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.clustering import Points
from ubss_core.separators.room.permutation import fit_named
from ubss_core.separators.wiener.filter import power
from ubss_core.signals.stft import SineStft
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.images import DenseImages

TOP_HZ = 2000  # the pictures end here, so that a bin is about a pixel high
SHOWN_SHARE = 0.5  # of the points; the quieter ones are left blank


@dataclass(frozen=True)
class Round:
    step: Step
    owners: Array  # (bins, frames) uint8: the output with the largest mask, from 1; 0 where it is quiet
    holders: Array | None  # (bins, M) the true source that each output holds in each bin

    @property
    def share_in_order(self) -> float | None:
        """Of the bins, those in which every output holds its own source."""
        if self.holders is None:
            return None
        return float(np.mean(np.all(self.holders == np.arange(self.holders.shape[1]), axis=1)))


@dataclass(frozen=True)
class Clustering:
    rounds: list[Round]
    ideal: Array | None  # as `owners`, from the true images
    bin_hz: float
    frame_seconds: float


def watch(scene: Scene, model: Delayed, bins: str = "tied", progress: Progress = no_progress) -> Clustering:
    """`cacgmm`'s rounds, each heard through the Wiener filter. Outputs are numbered as the true sources."""
    scene = opening(scene, model.shape[1])
    stft, level = SineStft.of(scene.sample_rate, WINDOW_MS), scene.mixtures.std() or 1
    hertz = stft.frequencies(scene.sample_rate)
    shown = hertz <= TOP_HZ
    heard = forward(stft, (scene.mixtures / level).astype(np.float32))
    levels = power(heard[shown]).sum(axis=1)
    loud = levels > np.quantile(levels, 1 - SHOWN_SHARE)

    def picture(shares: Array) -> Array:
        return np.where(loud, shares.argmax(axis=1) + 1, 0).astype(np.uint8)

    true_powers = None
    if scene.images is not None:
        true_powers = power(forward(stft, scene.images.astype(np.float32))[shown]).sum(axis=2)
    points, rounds = Points.of(heard), []
    for number, clusters in enumerate(fit_named(bins)(points, model, hertz, ROUNDS)):
        images = level * inverse(stft, clusters.images(points), scene.mixtures.shape[1])
        step = Step.of(f"Round {number}", scene, DenseImages(images))
        masks = clusters.posteriors[shown][:, step.order]
        rounds.append(
            Round(step, picture(masks), None if true_powers is None else _holders(masks, true_powers))
        )
        progress(number / ROUNDS)
    ideal = None if true_powers is None else picture(true_powers)
    return Clustering(rounds, ideal, float(hertz[1]), stft.hop / scene.sample_rate)


def _holders(masks: Array, true_powers: Array) -> Array:
    """In each bin, the pairing under which the masks pass the most of their sources' amplitude."""
    passed = masks @ np.sqrt(true_powers).mT
    return np.array([linear_sum_assignment(each, maximize=True)[1] for each in passed], np.uint8)

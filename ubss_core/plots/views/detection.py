"""The single-source test on a scene, for every ε at once, as the Detect page draws it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.mixing import single_source
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.mixing.points import energy
from ubss_core.scenes.scene import Scene
from ubss_core.scenes.settings import Settings
from ubss_core.signals.channels import Channels
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import Stft

ALONE = 0.95  # a point truly holds one source if that one has this share of its energy
SHOWN = 1500  # points in one picture
CURVE_EPSILONS = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
PICTURE = (128, 256)


@dataclass(frozen=True)
class Detection:
    """The loud points, purest first, so that those picked by any ε are the first so many."""

    points: Array  # (m, N) complex
    imaginary: Array  # (N,) rising: the least ε that picks each point
    owners: Array | None  # (N,) the source that truly sounds alone there, or -1; None without ground truth
    seconds: Array  # (N,)
    hertz: Array  # (N,)
    lots: Array  # (N,) a point is drawn while no more than this many are picked
    levels: Array  # (rows, columns) uint8: the mixtures' spectrogram, up to `top_hertz`
    top_hertz: float
    duration: float

    def count(self, epsilon: float) -> int:
        return int(np.searchsorted(self.imaginary, epsilon))

    def shown(self, epsilon: float = np.inf) -> Array:
        """Indices of a fair sample of about `SHOWN` picked points, which changes little as ε moves."""
        count = self.count(epsilon)
        return np.flatnonzero(self.lots[:count] >= count)

    def share_alone(self, epsilon: float = np.inf) -> float | None:
        """The share of the picked points that truly hold one source."""
        count = self.count(epsilon)
        return None if self.owners is None or not count else float(np.mean(self.owners[:count] >= 0))


def tester(settings: Settings) -> str:
    """The form of the test that is shown. Other estimators have none of their own."""
    return "ssd-ratio" if settings.mixing_method == "ssd-ratio" else "ssd"


def error_curve(
    settings: Settings,
    truth: Array,
    estimate: Callable[[Settings], MixingEstimate],
    progress: Progress = no_progress,
) -> dict[float, float]:
    """ε_A against the true matrix, for each of `CURVE_EPSILONS` that picks enough points."""
    errors: dict[float, float] = {}
    for done, epsilon in enumerate(CURVE_EPSILONS, 1):
        with suppress(InputError):
            tried = settings.changed(epsilon=epsilon, mixing_method=tester(settings))
            errors[epsilon] = metrics.mixing_error(truth, estimate(tried).mixing)
        progress(done / len(CURVE_EPSILONS))
    return errors


def lone_owners(powers: Array) -> Array:
    """From each source's power at some points (M, N), the source that sounds alone at each, or -1: (N,)."""
    return np.where(powers.max(axis=0) > ALONE * powers.sum(axis=0), powers.argmax(axis=0), -1)


def detect(scene: Scene, settings: Settings) -> Detection:
    rate, channels = scene.sample_rate, Channels.of(scene.mixtures)
    stft = Stft.of(rate, settings.window_ms, settings.overlap, settings.window)
    block = (scene.mixtures[channels.kept] / channels.level).astype(np.float32)
    observation = Observation(block, 1, rate, stft, None, settings.domain)
    denominator: single_source.Denominator = "first" if tester(settings) == "ssd-ratio" else "strongest"
    found = single_source.candidates_of(block, observation, settings.loudest, denominator)
    order = np.argsort(found.imaginary, kind="stable")
    bins, frames = found.bins[order], found.frames[order]
    owners = None
    if scene.truth:
        levels = np.array([np.linalg.norm(scene.truth.image(i)) for i in range(len(scene.truth))])
        sources = levels[:, None] * unit_columns(scene.truth.sources.T).T / channels.level
        powers = np.abs(single_source.plane(sources.astype(np.float32), observation)[:, bins, frames]) ** 2
        owners = lone_owners(powers)
    power = energy(stft.forward(block))
    top = max(int(np.quantile(bins, 0.98)) + 1 if bins.any() else len(power), min(len(power), 8))
    hop = stft.hop if settings.domain == "stft" else 1
    return Detection(
        (channels.lift @ found.points[:, order]).astype(np.complex64),
        found.imaginary[order],
        owners,
        frames * hop / rate,
        bins * rate / stft.size,
        SHOWN / (1 - np.random.default_rng(0).random(len(order))),
        _picture(power[:top]),
        top * rate / stft.size,
        block.shape[1] / rate,
    )


def _picture(power: Array) -> Array:
    """The top 60 dB of (bins, frames), pooled to at most `PICTURE` cells, as 0 to 255."""
    for axis, cells in enumerate(PICTURE):
        starts = np.unique(np.arange(cells) * power.shape[axis] // cells)
        power = np.maximum.reduceat(power, starts, axis)
    return (255 * (1 + np.log10(np.maximum(power / power.max(), 1e-6)) / 6)).astype(np.uint8)

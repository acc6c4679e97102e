"""What a pair of microphones shows of the sources' delays: phases, DUET's histogram and the onsets' votes."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing import duet_histogram, onsets
from ubss_core.mixing.base import Observation
from ubss_core.plots.views.detection import lone_owners
from ubss_core.scenes.rooms import SPEED_OF_SOUND, Room
from ubss_core.scenes.scene import Scene
from ubss_core.separators.wiener.filter import power
from ubss_core.signals.stft import Stft
from ubss_core.spatial.delayed import Delayed

SHOWN = 3000  # points in one picture
LOUD_SHARE = 0.15  # of each bin's points
SHARP_RISE = 10  # times the power of 16 ms before
LEAST_TOP_HZ = 1500
WRAPS = 2  # the phases are drawn up to where the longest delay has turned this often
LEAST_REACH = 1e-4  # seconds
MARGIN = 1.15  # beyond the longest possible delay
RADII, BEARINGS = 40, 720  # the places that are tried for a direction


@dataclass(frozen=True)
class Phases:
    hertz: Array  # (N,)
    degrees: Array  # (N,) by which the second microphone lags
    owners: Array | None  # (N,) the source that truly sounds alone there, or -1


@dataclass(frozen=True)
class PairView:
    """Of channel 1 and one other."""

    channel: int
    reach: float  # seconds: the pictures span the delays from minus to plus this
    top_hertz: float
    loud: Phases
    rising: Phases  # only at onsets
    histogram: duet_histogram.Histogram
    peaks: Delayed  # the histogram's, for the two channels
    votes: onsets.Onsets


def pair_view(scene: Scene, channel: int, n_sources: int) -> PairView:
    pair, rate = scene.mixtures[[0, channel]], scene.sample_rate
    if not pair.std(axis=1).all():
        raise InputError(f"Channel 1 or {channel + 1} is silent, so they have no delay. Choose another pair.")
    stft = Stft.of(rate, onsets.WINDOW_MS, onsets.OVERLAP)
    observation = Observation(pair, float(pair.std()), rate, stft, n_sources)
    votes, duet = onsets.find_onsets(observation, [0, 1]), duet_histogram.estimate(observation)
    if scene.room:
        longest = scene.room.distances(scene.room.microphones)[0, channel] / SPEED_OF_SOUND
    elif votes.weights.any():
        longest = np.quantile(np.abs(votes.delays[1]), 0.9, weights=votes.weights**2, method="inverted_cdf")
    else:
        longest = onsets.MAX_DELAY_SECONDS
    reach = float(np.clip(MARGIN * longest, LEAST_REACH, onsets.MAX_DELAY_SECONDS))
    top_hertz = float(np.clip(WRAPS / reach, LEAST_TOP_HZ, min(onsets.TOP_HZ, rate / 2)))
    loud, rising = _phases(scene, pair, stft, top_hertz)
    return PairView(channel, reach, top_hertz, loud, rising, duet.detail, duet.mixing, votes)


def _phases(scene: Scene, pair: Array, stft: Stft, top_hertz: float) -> tuple[Phases, Phases]:
    """Samples of each bin's loud points, and of those among them whose power has just risen."""
    hertz, rng = stft.frequencies(scene.sample_rate), np.random.default_rng(0)
    kept = hertz <= top_hertz
    first, second = stft.forward(pair.astype(np.float32))[:, kept]
    powers = power(first) + power(second)
    loud = powers > np.quantile(powers, 1 - LOUD_SHARE, axis=1, keepdims=True)
    before = np.pad(powers, [(0, 0), (3, 0)], "maximum")
    rising = loud & (powers > SHARP_RISE * np.maximum(before[:, :-3], before[:, 1:-2]))
    true_powers = (
        power(stft.forward(scene.truth.sources.astype(np.float32))[:, kept]) if scene.truth else None
    )

    def sample(chosen: Array) -> Phases:
        bins, frames = rng.permutation(np.argwhere(chosen))[:SHOWN].T
        within_bin = hertz[1] * rng.uniform(-0.5, 0.5, len(bins))  # or the dots would stand in columns
        degrees = np.degrees(np.angle(first[bins, frames] * second[bins, frames].conj()))
        owners = None if true_powers is None else lone_owners(true_powers[:, bins, frames])
        return Phases(hertz[bins] + within_bin, degrees, owners)

    return sample(loud), sample(rising)


def loci(room: Room, delays: Array) -> list[Array]:
    """The places (k, 2) on the plan, at the sources' height, that best explain one source's delays (m,).

    Microphones in one line hear both sides of it alike, so they give two curves, and others give one.
    """
    flat = (room.microphones - room.centre)[:, :2]
    _, widths, (along, _) = np.linalg.svd(flat)
    turns = np.arctan2(along[1], along[0]) + np.linspace(0, 2 * np.pi, BEARINGS, endpoint=False)
    nearest = max(0.2, 1.2 * np.linalg.norm(flat, axis=1).max())
    radii = np.linspace(nearest, np.hypot(*room.size[:2]), RADII)
    floor = room.centre[:2] + radii[:, None, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    height = np.full((RADII, BEARINGS, 1), np.mean(room.sources, axis=0)[2])
    tried = room.delays(np.dstack([floor, height]).reshape(-1, 3))
    errors = np.linalg.norm(tried - delays[:, None], axis=0).reshape(RADII, BEARINGS)
    in_line = widths[1] < 0.01 * widths[0]
    curves = []
    for side in np.array_split(np.arange(BEARINGS), 2 if in_line else 1):
        places = floor[np.arange(RADII), side[errors[:, side].argmin(axis=1)]]
        curves.append(places[np.all((places > 0) & (places < room.size[:2]), axis=1)])
    return curves

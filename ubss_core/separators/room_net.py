"""`room-net`: the full-rank Wiener filter, with variances and covariances from a small trained network."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

from scipy import fft

from ubss_core.base.arrays import Array
from ubss_core.base.paths import ASSETS
from ubss_core.base.progress import Progress, part_of
from ubss_core.base.threads import THREADS
from ubss_core.separators.base import Problem, Separator
from ubss_core.separators.room.band import Band, forward, inverse
from ubss_core.separators.room.block import block_separator
from ubss_core.separators.room.clustering import clustered_signals
from ubss_core.separators.room.room_stage import RoomStage, coupling
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.network import (
    MARGIN_BINS,
    TILE_POINTS,
    Run,
    Watch,
    load_network,
    runs,
    stage_label,
)
from ubss_core.separators.wiener.stage import Step
from ubss_core.signals.stft import SineStft
from ubss_core.spatial.full_rank import WINDOW_MS
from ubss_core.spatial.models import RoomModel

WEIGHTS = ASSETS / "models" / "room-net.onnx"

Schedule = Sequence[tuple[Band, Sequence[float]]]

# Each band, and the window in ms of each stage in it. Short windows tell the sources apart, and long ones
# hold the room's whole response. Most of the error lies in the low bands, so they get the most stages.
SCHEDULE: Schedule = (
    (Band(8000, 24_000), (64,)),
    (Band(4000, 8000), (64, 128)),
    (Band(0, 4000), (64, 128, 48)),
    (Band(0, 2000), (192, 96, 256, 32, 128)),
    (Band(0, 1000), (64, 256, 96, 192, 48, 384, 96, 192)),
)
START_ROUNDS = 8  # of the clustering
START_SHARE = 0.1  # of the progress bar
EMPTY = 1e-6  # a band with less than this share of the energy keeps the clustering's result
NARROWEST_HZ = 500  # and so does a sliver, which would have too few bins
MOST_POINTS = 3 * TILE_POINTS  # a tile spans all frames, so it needs more points to outweigh its margins


def prepare(problem: Problem) -> Separator:
    return block_separator(problem, partial(estimate, network=load_network(WEIGHTS)))


def estimate(
    mixtures: Array,
    rate: int,
    room: RoomModel,
    progress: Progress,
    network: Any,
    schedule: Schedule = SCHEDULE,
    watch: Watch | None = None,
) -> Array:
    """Mixtures (m, k) -> images (M, m, k). Between stages they pass through the time domain."""
    stft = SineStft.of(rate, WINDOW_MS)
    start = clustered_signals(
        mixtures, stft, stft.frequencies(rate), room, START_ROUNDS, part_of(progress, 0, START_SHARE)
    )
    size = fft.next_fast_len(mixtures.shape[1] + rate // 4, real=True)  # the zeros keep the ends apart
    seconds = size / rate
    heard, spectra = fft.rfft(mixtures, size, norm="ortho"), fft.rfft(start, size, norm="ortho")

    def write_back(span: slice, images: Array) -> None:
        """The band's two ends lost their imaginary parts in the move, so they stay as they were."""
        spectra[..., span][..., 1:-1] = fft.rfft(images, norm="ortho")[..., 1:-1]

    def signals_so_far() -> Array:
        return fft.irfft(spectra, size, norm="ortho")[..., : mixtures.shape[1]]

    if watch:
        watch("Start: clustering", start)
    history: list[tuple[Band, float]] = []
    work, done = sum(band.sample_rate * len(windows) for band, windows in schedule), 0.0
    with ThreadPoolExecutor(THREADS) as threads:
        for whole_band, windows in schedule:
            band = Band(whole_band.low_hz, min(whole_band.high_hz, (heard.shape[1] - 1) / seconds))
            span = band.span(seconds)
            if (
                band.high_hz - band.low_hz < NARROWEST_HZ
                or power(heard[:, span]).sum() <= EMPTY * power(heard).sum()
            ):
                done += whole_band.sample_rate * len(windows)
                continue
            refiner = Refiner(network, threads, band, band.signals(heard, seconds), room)
            images = band.signals(spectra, seconds)
            for window_ms in windows:
                earlier = [ms for other, ms in history if other.low_hz <= band.low_hz < other.high_hz]
                images = refiner.refined(images, Step(window_ms, [WINDOW_MS, *earlier][-1], len(earlier)))
                history.append((band, window_ms))
                if watch:
                    write_back(span, images)
                    watch(stage_label(window_ms, band.low_hz, band.high_hz), signals_so_far())
                done += whole_band.sample_rate
                part_of(progress, START_SHARE, 1)(done / work)
            write_back(span, images)
    return signals_so_far()


@dataclass(frozen=True)
class Refiner:
    """Runs stages in one band."""

    network: Any
    threads: ThreadPoolExecutor
    band: Band
    mixtures: Array  # (m, k), in the band
    room: RoomModel

    def refined(self, images: Array, step: Step) -> Array:
        """Images (M, m, k) after one more stage."""
        stft = self.band.stft(step.window_ms)
        heard, coefficients = self.threads.map(partial(forward, stft), (self.mixtures, images))
        hertz, better = self.band.hertz(stft), coefficients.copy()

        def refine(bins: Run) -> None:
            seen = bins.seen
            stage = RoomStage.of(
                heard[seen], coefficients[seen], self.room.matrices(hertz[seen]), hertz[seen], step.window_ms
            )
            inputs = {
                "features": stage.features,
                "coupling": coupling(len(images)),
                "settings": step.settings,
            }
            better[bins.kept] = stage.refined(self.network.run(None, inputs)[0])[bins.kept_of_seen]

        # A bin's covariance needs all its frames, so tiles are cut along frequency alone.
        count = THREADS * ceil(coefficients.size / (THREADS * MOST_POINTS))
        list(self.threads.map(refine, runs(len(hertz) - 1, count, MARGIN_BINS)))
        refined = inverse(stft, better, images.shape[2])
        return refined + (self.mixtures - refined.sum(axis=0)) / len(refined)

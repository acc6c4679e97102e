"""What a network has made of a recording after each of its stages, for those who want to watch."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ubss_core.base.arrays import Array
from ubss_core.base.progress import Progress, no_progress
from ubss_core.separators import room_net, wiener_net
from ubss_core.separators.room.block import block_separator
from ubss_core.separators.running import Task, run_in_room, run_panned
from ubss_core.separators.wiener.local import stretch_separator
from ubss_core.separators.wiener.network import load_network
from ubss_core.signals.recording import Recording
from ubss_core.signals.stft import Stft
from ubss_core.spatial.images import DenseImages, PannedImages
from ubss_core.spatial.models import SpatialModel
from ubss_core.spatial.panned import Panned


class NetworkStage(NamedTuple):
    label: str
    parts: PannedImages | DenseImages


def network_stages(
    mixtures: Array, sample_rate: int, spatial: SpatialModel, progress: Progress = no_progress
) -> list[NetworkStage]:
    """The start and every stage of `wiener-net`, or of `room-net` for microphones. The last is the result.

    All are held in memory, so give it an excerpt (m, n). The list is empty if no network is needed.
    """
    recording = Recording.of(mixtures, sample_rate)
    method = wiener_net if isinstance(spatial, Panned) else room_net
    by_block: list[list[tuple[str, Array]]] = []

    def run(estimate: Callable[..., Array], progress: Progress) -> PannedImages | DenseImages:
        around = stretch_separator if isinstance(spatial, Panned) else block_separator
        task = Task(partial(around, estimate=estimate), Stft.of(sample_rate), True, 0, None)
        if isinstance(spatial, Panned):
            return run_panned(task, recording, spatial.matrix, progress)[0]
        return run_in_room(task, recording, spatial, spatial.shape[1], progress)[0]

    def recorded(*block: Any) -> Array:
        by_block.append(seen := [])
        watch = {"watch": lambda label, signals: seen.append((label, signals))}
        return method.estimate(*block, **{"network": load_network(method.WEIGHTS), **watch})

    def replayed(number: int) -> NetworkStage:
        """The network's signals go through the same steps as its final answer does."""
        answers = (seen[min(number, len(seen) - 1)][1] for seen in by_block)
        return NetworkStage(max(by_block, key=len)[number][0], run(lambda *_: next(answers), no_progress))

    run(recorded, progress)
    return [replayed(number) for number in range(max(map(len, by_block), default=0))]

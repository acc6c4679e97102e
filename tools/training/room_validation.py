"""The recordings that choose the room methods' constants and checkpoints.

Their voices are held out of training, and their rooms come from another simulator than training's.
"""

from dataclasses import dataclass

import numpy as np

from tools.training.examples import Corpus, draw_sources
from tools.training.rooms import draw_places, log_uniform
from ubss_core.base.arrays import Array
from ubss_core.scenes.rooms import Room, simulate

RATE = 16_000
SECONDS = 10
SHAPES = ((2, 3), (2, 4), (2, 3), (2, 2), (2, 4), (2, 3), (2, 4), (3, 4), (2, 2), (4, 5))  # dealt in turn
HISS_DB = 50


@dataclass(frozen=True)
class Case:
    room: Room
    images: Array  # (M, m, n)


def case(corpus: Corpus, number: int) -> Case:
    rng = np.random.default_rng([1, number])
    n_channels, n_sources = SHAPES[number % len(SHAPES)]
    spacing = log_uniform(rng, 0.04, 1.2) if n_channels == 2 else 0.16
    turns = np.arange(n_channels) * 2 * np.pi / n_channels
    microphones = spacing / 2 * np.stack([np.cos(turns), np.sin(turns), np.zeros(n_channels)], axis=1)
    places = draw_places(rng, n_sources, n_channels)
    places *= rng.uniform(0.9, 1.5) / np.linalg.norm(places, axis=1).mean()
    everything = np.vstack([places, microphones])
    size = np.ptp(everything, axis=0) + rng.uniform([2, 2, 2.2], [4, 4, 2.6])
    centre = rng.uniform(0.9 - everything.min(axis=0), size - 0.9 - everything.max(axis=0))
    room = Room.of(
        size=size,
        reverberation=rng.uniform(0.14, 0.35),
        microphones=microphones + centre,
        sources=places + centre,
    )
    voices = draw_sources(rng, corpus, "speech", n_sources, RATE, SECONDS * RATE, plain=True)
    images = simulate(voices.astype(np.float32), RATE, room)
    images += rng.normal(0, images.std() * 10 ** (-HISS_DB / 20), images.shape).astype(np.float32)
    return Case(room, images)

"""Pan-pot mixes that are hard to count: faint, many, tonal, lossily coded, drifting or noisy sources."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tools.training.coding import through_mp3
from tools.training.examples import Corpus, draw_matrix, draw_sources, pick
from ubss_core.base.arrays import Array
from ubss_core.scenes.scene import add_noise
from ubss_core.signals.directions import random_matrix

RATE = 16_000
SECONDS = {3: 0.1, 5: 0.3, 8: 0.5, 14: 0.1}
TROUBLES = {
    "none": 0.2, "faint": 0.18, "quiet": 0.1, "crowd": 0.1, "square": 0.06,
    "tones": 0.04, "coded": 0.13, "drift": 0.07, "noise": 0.12,
}  # fmt: skip
SHAPES = {
    (2, 1): 0.03, (2, 2): 0.25, (2, 3): 0.3, (2, 4): 0.2,
    (3, 2): 0.02, (3, 3): 0.05, (3, 4): 0.08, (3, 5): 0.03, (4, 4): 0.02, (4, 6): 0.02,
}  # fmt: skip
KINDS = {"speech": 0.35, "stems": 0.35, "music": 0.18, "any": 0.12}
# Of the stereo mixes, this share has a source exactly in the centre or at one side, where codecs put ghosts.
ON_A_NOTCH = 0.4


@dataclass(frozen=True)
class HardMix:
    trouble: str
    mixtures: Array  # (m, n)
    images: Array  # (M, m, n)
    matrix: Array  # (m, M); a drifting source's column is its mean place


def draw(rng: Generator, corpus: Corpus, trouble: str | None = None) -> HardMix:
    trouble, kind = trouble or pick(rng, TROUBLES), pick(rng, KINDS)
    (n_channels, n_sources), length = pick(rng, SHAPES), pick(rng, SECONDS) * RATE
    if trouble in ("faint", "quiet", "coded", "drift", "tones"):
        n_channels, n_sources = 2, pick(rng, {2: 0.25, 3: 0.55, 4: 0.2})
    if trouble == "crowd":
        kind, n_channels, n_sources = pick(rng, {"speech": 0.7, "any": 0.3}), 2, int(rng.integers(5, 8))
    if trouble == "square":
        n_channels = n_sources = int(rng.integers(5, 9))
    sources = _sources(
        rng, corpus, {"faint": "music", "quiet": "speech"}.get(trouble, kind), n_sources, length
    )
    matrix = draw_matrix(rng, n_channels, n_sources) if n_sources > 1 else random_matrix(n_channels, 1, rng)
    if trouble == "square":
        matrix = random_matrix(n_channels, n_sources, rng, max_condition=rng.choice([5, 50]))
    if n_channels == 2 and rng.random() < ON_A_NOTCH:
        matrix = _turned_to_a_notch(matrix, int(rng.integers(n_sources)))
    if trouble == "faint":  # mostly a voice between the instruments
        voice = _sources(rng, corpus, "speech", 1, length)[0]
        sources[n_sources // 2 if rng.random() < 0.7 else 0] = voice * 10 ** (-rng.uniform(5, 14) / 20)
    if trouble == "quiet":
        sources[rng.integers(n_sources)] *= 10 ** (-rng.uniform(12, 24) / 20)
    if trouble == "tones":
        hertz = np.exp(rng.uniform(np.log(100), np.log(3000), (n_sources, 1)))
        sources = np.sin(2 * np.pi * (hertz * np.arange(length) / RATE + rng.random((n_sources, 1))))
    images = matrix.T[:, :, None] * sources[:, None]
    if trouble == "drift":
        middle, turns = np.arctan2(*matrix[::-1, 0]), np.linspace(-0.5, 0.5, length)
        turns = middle + np.radians(rng.uniform(4, 12)) * turns
        images[0] = np.array([np.cos(turns), np.sin(turns)]) * sources[0]
    mixtures = images.sum(axis=0)
    if trouble == "coded":
        mixtures = through_mp3(
            mixtures, RATE, pick(rng, {16_000: 0.4, 44_100: 0.6}), rng.choice([48, 64, 96, 128])
        )
    if trouble == "noise" or n_sources == 1:
        add_noise(mixtures, rng.uniform(5, 35), int(rng.integers(1 << 30)))
    return HardMix(trouble, mixtures, images, matrix)


def _turned_to_a_notch(matrix: Array, source: int) -> Array:
    """Stereo columns (2, M), all turned so that this one lies at the nearest multiple of 45°."""
    turns, notch = np.arctan2(matrix[1], matrix[0]), np.pi / 4
    turns += notch * np.round(turns[source] / notch) - turns[source]
    return np.array([np.cos(turns), np.sin(turns)])


def _sources(rng: Generator, corpus: Corpus, kind: str, count: int, length: int) -> Array:
    """Sources that all sound: an instrument that rests throughout can't be counted."""
    while True:
        sources = draw_sources(rng, corpus, kind, count, RATE, length, plain=True)
        if np.all(np.abs(np.diff(sources).std(axis=1) / sources.std(axis=1) - np.sqrt(2)) > 0.15):
            return sources

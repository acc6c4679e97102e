"""Random recordings of the corpus in rooms, each cut down to one band."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft

from tools.training.examples import Corpus, draw_sources, pick
from tools.training.rooms import draw_room, draw_studio
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.separators.room.band import Band
from ubss_core.spatial.delayed import Delayed

KINDS = {"speech": 0.84, "stems": 0.06, "music": 0.02, "any": 0.08}
PRODUCED, PRODUCED_KINDS = 0.07, {"stems": 0.55, "any": 0.3, "speech": 0.15}  # stereo mixes, not rooms
SHAPES = {
    (2, 2): 0.08, (2, 3): 0.40, (2, 4): 0.33, (2, 5): 0.02, (3, 3): 0.01,
    (3, 4): 0.07, (4, 3): 0.02, (4, 5): 0.05, (6, 4): 0.015, (8, 3): 0.005,
}  # fmt: skip
# (lowest Hz, highest Hz, seconds). A room is learned from many frames, and most of the error lies in the
# low bins, so narrow and long teaches the most for its cost.
FORMATS = {
    (0, 1000, 9): 0.24, (0, 1000, 6): 0.30, (0, 2000, 5): 0.24, (0, 4000, 3): 0.06, (1000, 2000, 6): 0.03,
    (2000, 4000, 4): 0.05, (4000, 6000, 4): 0.04, (6000, 8000, 4): 0.02, (10_000, 12_000, 4): 0.015,
    (20_000, 22_000, 4): 0.005,
}  # fmt: skip


@dataclass(frozen=True)
class RoomExample:
    mixtures: Array  # (m, k), in the band
    images: Array  # the truth, (M, m, k)
    band: Band
    direct: Delayed  # as an estimator would give it: nearly right


def draw(rng: Generator, corpus: Corpus) -> RoomExample:
    (n_channels, n_sources), (low_hz, high_hz, seconds) = pick(rng, SHAPES), pick(rng, FORMATS)
    band, rate = Band(low_hz, high_hz), PAPER_RATE if high_hz <= PAPER_RATE / 2 else 48_000
    produced = n_channels == 2 and rng.random() < PRODUCED
    kind = pick(rng, PRODUCED_KINDS if produced else KINDS)
    sources = draw_sources(rng, corpus, kind, n_sources, rate, seconds * rate, plain=False)
    for source in sources:
        if rng.random() < 0.08:  # it enters late or leaves early, or misses this block altogether
            edge = rng.uniform(0.3, 1.2) * len(source)
            fade = np.clip((np.arange(len(source)) - edge) / (0.03 * rate), 1e-3, 1)
            source *= fade if rng.random() < 0.5 else fade[::-1]
    if rng.random() < 0.15:  # a conversation: each speaks now and then, and sometimes nobody does
        sources *= [_turns(rng, sources.shape[1], rate) for _ in sources]
    level = np.sqrt(np.sum(sources.var(axis=1)) * rate / PAPER_RATE) * 10 ** (rng.normal(0, 3) / 20)
    spectra = fft.rfft(sources / level, norm="ortho")[:, band.span(seconds)]
    length = 2 * (spectra.shape[1] - 1)

    responses, direct, diffuse = (
        draw_studio(rng, n_sources, band) if produced else draw_room(rng, n_channels, n_sources, band)
    )
    responses /= np.sqrt(np.mean(np.sum(responses**2, axis=2), axis=1))[:, None, None]
    sensitivities = 10 ** (rng.normal(0, rng.choice([0.3, 2], p=[0.8, 0.2]), (n_channels, 1)) / 20)
    images = fft.irfft(fft.rfft(responses * sensitivities, length) * spectra[:, None], norm="ortho")
    if rng.random() < 0.9:
        images += _noise(rng, diffuse, images.shape, band)
    images = images.astype(np.float32)
    return RoomExample(images.sum(axis=0), images, band, _misjudged(rng, direct))


def _turns(rng: Generator, length: int, rate: int) -> Array:
    """A gain (length,) that is on for about half of the stretches of 0.7 to 2.5 s, and at least one."""
    edges = np.cumsum(rng.uniform(0.7, 2.5, length // (rate // 2))) * rate
    edges = edges[edges < length]
    speaking = rng.random(len(edges) + 1) < 0.45
    speaking[rng.integers(len(speaking))] = True
    corners = np.ravel([edges - 0.02 * rate, edges + 0.02 * rate], "F")
    return np.interp(np.arange(length), corners, np.ravel([speaking[:-1], speaking[1:]], "F"))


def _noise(rng: Generator, diffuse: Array, shape: tuple[int, ...], band: Band) -> Array:
    """The room's rumble and the microphones' hiss. The images must add up, so each gets an equal part."""
    n_sources, n_channels, length = shape
    hertz = np.linspace(band.low_hz, band.high_hz, length // 2 + 1)
    nearest = np.linspace(0, diffuse.shape[2] - 1, len(hertz)).round().astype(int)
    waves = rng.standard_normal((diffuse.shape[1], 2 * len(hertz))).view(complex)
    rumble = np.sum(diffuse[..., nearest] * waves, axis=1) * (hertz / 1000 + 0.05) ** -rng.uniform(0, 1)
    rumble_db = rng.uniform(12, 35) if rng.random() < 0.2 else rng.uniform(35, 60)
    noise = fft.irfft(rumble, norm="ortho") * 10 ** (-rumble_db / 20)
    noise += rng.standard_normal((n_channels, length)) * 10 ** (-rng.uniform(25, 70) / 20)
    return noise / n_sources


def _misjudged(rng: Generator, direct: Delayed) -> Delayed:
    """With small errors, and now and then a large one, such as an echo taken for the direct sound."""
    delays = direct.delays - direct.delays.mean(axis=0)
    errors = rng.normal(0, 3e-6 + rng.uniform(0, 0.012) * np.abs(delays).max(), delays.shape)
    if rng.random() < 0.04:
        errors[:, 0] = rng.normal(0, 0.4 * np.abs(delays).max(), len(delays))
    gains = direct.gains * 10 ** (rng.normal(0, rng.choice([0.7, 2.5], p=[0.7, 0.3]), delays.shape) / 20)
    return Delayed(gains / np.linalg.norm(gains, axis=0), delays + errors)

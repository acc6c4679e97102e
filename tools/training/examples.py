"""Random mixtures of the corpus: any matrix, level, noise and sample rate."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft

from tools.training.coding import through_mp3
from tools.training.corpus import RATE
from ubss_core.base.arrays import Array
from ubss_core.separators.wiener.local import Stretch
from ubss_core.separators.wiener.noise import find_noise

Corpus = dict[str, list[Array]]
T = TypeVar("T")

KINDS = {"speech": 0.68, "stems": 0.17, "music": 0.05, "any": 0.10}
SHAPES = {
    (2, 2): 0.03, (2, 3): 0.27, (2, 4): 0.40, (2, 5): 0.06, (2, 6): 0.02, (3, 4): 0.10,
    (3, 5): 0.06, (3, 6): 0.03, (4, 5): 0.01, (4, 6): 0.01, (5, 7): 0.01,
}  # fmt: skip
DULL, BRIGHT_TRIES = 1e-4, 3  # a share of the energy above 9 kHz; a duller source is drawn again


@dataclass(frozen=True)
class Example:
    stretch: Stretch
    sources: Array  # the truth, (M, k), at the stretch's level


def pick(rng: Generator, chances: dict[T, float]) -> T:
    return list(chances)[rng.choice(len(chances), p=list(chances.values()))]


def draw(
    rng: Generator,
    corpus: Corpus,
    kind: str,
    shape: tuple[int, int],
    rate: int,
    length: int,
    plain: bool = False,
) -> Example:
    """A mixture of `length` samples. `plain` leaves out every change to the sound, for validation."""
    n_channels, n_sources = shape
    sources = draw_sources(rng, corpus, kind, n_sources, rate, length, plain)
    for _ in range(BRIGHT_TRIES if rate > 16_000 else 0):  # many voices were recorded with no treble
        dull = np.flatnonzero(_treble_share(sources, rate) < DULL)
        if len(dull):
            sources[dull] = draw_sources(rng, corpus, kind, len(dull), rate, length, plain)
    mixing = draw_matrix(rng, n_channels, n_sources)
    if not plain and rng.random() < 0.04:
        sources[0] *= 1e-3
    if not plain and rate > 16_000 and rng.random() < 0.1:  # upsampled, with empty bands
        spectra = fft.rfft(sources)
        sources = fft.irfft(spectra * (fft.rfftfreq(length, 1 / rate) < rng.uniform(3500, 11_000)), length)
    mixtures = mixing @ sources
    if not plain and (n_channels == n_sources or rng.random() < 0.2):
        mixtures += _noise(rng, mixtures, rate)
    elif not plain and n_channels == 2 and rate >= 16_000 and rng.random() < 0.2:
        mixtures = through_mp3(mixtures, rate, rate, pick(rng, {64: 0.3, 96: 0.3, 128: 0.4}))
    if not plain and rng.random() < 0.3:  # an estimated matrix is never exact
        mixing = mixing + rng.normal(0, 10 ** rng.uniform(-3.5, -2.2), mixing.shape)
    noise = find_noise(mixtures / mixtures.std(), mixing, rate)
    stretch = Stretch.of(mixtures, mixing, rate, noise and noise.through(np.eye(n_channels) * mixtures.std()))
    # Part of a long recording is louder or quieter than the whole.
    gain = 1.0 if plain else float(10 ** (rng.normal(-1, 5) / 20))
    stretch = Stretch(
        stretch.mixtures * gain,
        stretch.mixing,
        rate,
        stretch.gains / gain,
        stretch.noise and stretch.noise.through(gain * np.eye(n_channels)),
    )
    return Example(stretch, (sources / stretch.gains).astype(np.float32))


def _noise(rng: Generator, mixtures: Array, rate: int) -> Array:
    """White to pink, and mostly loud enough to be noticed."""
    colour = (fft.rfftfreq(mixtures.shape[1], 1 / rate) + 100) ** -rng.choice([0, rng.uniform(0, 0.5)])
    noise = fft.irfft(fft.rfft(rng.standard_normal(mixtures.shape)) * colour, mixtures.shape[1])
    return noise * mixtures.std() / noise.std() * 10 ** (-rng.triangular(0, 12, 50) / 20)


def draw_sources(
    rng: Generator, corpus: Corpus, kind: str, n_sources: int, rate: int, length: int, plain: bool
) -> Array:
    """(M, length), at an RMS of about 1."""
    speed = 1.0 if plain else rng.uniform(0.8, 1.2)
    if kind == "stems":  # parts of one piece, so that they share notes and onsets
        piece = corpus[kind][rng.integers(len(corpus[kind]))]
        tracks = list(_excerpt(rng, piece[rng.permutation(len(piece))[:n_sources]], rate, length, speed))
    else:
        tracks = []
    while len(tracks) < n_sources:
        source_kind = rng.choice(list(corpus)) if kind == "any" else kind
        entries = corpus[source_kind]
        weights = np.sqrt([entry.shape[1] for entry in entries])  # between even by voice and by minute
        entry = entries[rng.choice(len(entries), p=weights / weights.sum())]
        speed = 1.0 if plain else np.exp(rng.uniform(-0.25, 0.17))
        tracks.append(_excerpt(rng, entry[rng.integers(len(entry))][None], rate, length, speed)[0])
    sources = np.stack(tracks if plain else [_recorded(rng, track, rate) for track in tracks])
    sources -= sources.mean(axis=1, keepdims=True)
    sources /= sources.std(axis=1, keepdims=True) + 1e-9
    spread_db = 2 if plain else rng.choice([2, 4, 8], p=[0.5, 0.35, 0.15])
    sources *= 10 ** (rng.normal(0, spread_db, (n_sources, 1)) / 20)
    return sources


def _treble_share(sources: Array, rate: int) -> Array:
    powers = np.abs(fft.rfft(sources)) ** 2 + 1e-30
    return powers[:, fft.rfftfreq(sources.shape[1], 1 / rate) > 9000].sum(axis=1) / powers.sum(axis=1)


def _excerpt(rng: Generator, tracks: Array, rate: int, length: int, speed: float) -> Array:
    """A random stretch of tracks (rows, n), played `speed` times as fast, (rows, length)."""
    needed = int((length + 16) * RATE * speed / rate)
    if tracks.shape[1] <= needed:
        tracks = np.tile(tracks, needed // tracks.shape[1] + 1)
    start = rng.integers(tracks.shape[1] - needed + 1)
    piece = tracks[:, start : start + needed].astype(np.float32)
    piece += 1e-2 * rng.standard_normal(piece.shape, np.float32) * (piece.std(axis=1) < 1)[:, None]
    return np.stack([soxr.resample(row, RATE * speed, rate, "MQ")[:length] for row in piece])


def _recorded(rng: Generator, track: Array, rate: int) -> Array:
    """The track (k,) as if from another microphone, room and take."""
    length = len(track)
    if rng.random() < 0.15:  # a pause
        centre, width = rng.uniform(0, length), rng.uniform(0.1, 0.7) * rate
        distance = np.abs(np.arange(length, dtype=np.float32) - centre)
        track = track * np.clip((distance - width) / (0.04 * rate), 0, 1)
    octaves = np.log2(fft.rfftfreq(length, 1 / rate) / 1000 + 0.02)
    knots = np.arange(-6, 6)
    curve_db = rng.normal(0, 3, len(knots)) + rng.normal(0, 1.2) * np.clip(knots, -3, 3)
    spectrum = fft.rfft(track) * 10 ** (np.interp(octaves, knots, curve_db) / 20)
    if rng.random() < 0.35:
        decay = rng.uniform(0.08, 0.5) * rate
        tail = rng.standard_normal(int(decay)) * 1e-3 ** (np.arange(int(decay)) / decay)
        spectrum *= 1 + fft.rfft(tail, length) * 10 ** (-rng.uniform(5, 25) / 20) / np.linalg.norm(tail)
    if rng.random() < 0.5:  # hiss or rumble
        noise = rng.standard_normal(2 * len(spectrum)).view(complex) * 2 ** (-rng.uniform(0, 1.2) * octaves)
        spectrum += noise * spectrum.std() / noise.std() * 10 ** (-rng.uniform(22, 55) / 20)
    return fft.irfft(spectrum, length)


def draw_matrix(rng: Generator, n_channels: int, n_sources: int) -> Array:
    """Unit columns at least 6° apart, mostly panned between the channels as a mixing desk would."""
    panned = rng.random() < (0.8 if n_channels == 2 else 0.4)
    while True:
        if panned and n_channels == 2:
            gaps = rng.uniform(0.4, 1, n_sources)
            angles = np.cumsum(gaps) / gaps[1:].sum() * np.radians(rng.uniform(28, 95))
            columns = np.array([np.cos(angles), np.sin(angles)])
        else:
            columns = (rng.random if panned else rng.standard_normal)((n_channels, n_sources))
        columns /= np.linalg.norm(columns, axis=0)
        if np.abs(np.triu(columns.T @ columns, 1)).max() < np.cos(np.radians(6)):
            return columns

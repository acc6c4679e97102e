"""Random rooms, microphones and heads for training, simulated in just the band that an example needs.

A response is the direct sound and the early image sources, then a diffuse tail of plane waves from all sides.
That takes milliseconds, so every example has a room of its own. Validation uses pyroomacoustics instead.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator
from scipy import fft
from scipy.signal import oaconvolve

from tools.training.examples import Corpus, draw_sources
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.separators.room.band import Band
from ubss_core.spatial.delayed import Delayed

SPEED_OF_SOUND = 343.0  # m/s
SECONDS = 0.75  # of a response: longer than the longest reverberation time
LEAD_SECONDS = 0.03  # room for the ringing that a band's sharp edges put before the direct sound
TAIL_DIRECTIONS = 16
SCATTERED_PATHS = 3
# Each image source, as how often it is mirrored along each axis; the tail stands for the higher orders.
MIRRORINGS = np.array([n for n in product(range(-3, 4), repeat=3) if np.abs(n).sum() <= 3])
LEAST_DEGREES = 12  # between two sources, seen from the microphones


@dataclass(frozen=True)
class Microphones:
    places: Array  # (m, 3) metres from their centre
    aims: Array  # (m, 3) unit vectors
    directivity: float  # 0 is omnidirectional, 0.5 a cardioid
    head: bool  # they are the ears of a sphere

    def response(self, directions: Array, hertz: Array) -> tuple[Array, Array]:
        """To plane waves from unit directions (k, 3): gains (m, k, frequencies), and delays (m, k) in s."""
        facing = self.aims @ directions.T
        if not self.head:
            gains = 1 - self.directivity + self.directivity * facing
            return gains[..., None] * np.ones(len(hertz)), -self.places @ directions.T / SPEED_OF_SOUND
        # Brown & Duda's spherical head (1998): a shelf for its shadow, and a longer way round it.
        radius, angle = np.linalg.norm(self.places[0]) / SPEED_OF_SOUND, np.arccos(facing.clip(-1, 1))
        treble, turn = 1.05 + 0.95 * np.cos(angle * 180 / 150), 1j * np.pi * hertz * radius
        delays = radius * np.where(facing > 0, -facing, angle - np.pi / 2)
        return (1 + treble[..., None] * turn) / (1 + turn), delays


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_microphones(rng: Generator, count: int) -> Microphones:
    """A pair across the x axis, a head, or an array; the sources stand towards y."""
    ears = np.array([[-1.0, 0, 0], [1, 0, 0]])
    if count == 2 and rng.random() < 0.22:
        return Microphones(ears * rng.uniform(0.07, 0.1), ears, 0, head=True)
    if count == 2:
        spacing = log_uniform(rng, 0.02, 2) if rng.random() < 0.4 else log_uniform(rng, 0.04, 1.2)
        places = ears * spacing / 2
    else:
        turns = np.arange(count) * 2 * np.pi / count + rng.uniform(0, 6)
        flat = rng.random() < 0.3  # in a line
        places = np.stack([np.cos(turns), np.sin(turns) * (0 if flat else 1), np.zeros(count)], axis=1)
        places *= log_uniform(rng, 0.025, 0.4)
    aims = places / np.linalg.norm(places, axis=1, keepdims=True) + [0, rng.uniform(0.5, 2), 0]
    aims /= np.linalg.norm(aims, axis=1, keepdims=True)
    return Microphones(places, aims, rng.uniform(0.2, 0.6) if rng.random() < 0.2 else 0, head=False)


def draw_places(rng: Generator, n_sources: int, n_channels: int) -> Array:
    """(M, 3) metres from the microphones' centre. A pair can't tell front from back, so they are in front."""
    reach = np.radians(80 if n_channels == 2 else 175)
    while True:
        turns = rng.uniform(-reach, reach, n_sources)
        if np.all(np.diff(np.sort(turns)) > np.radians(LEAST_DEGREES)):
            break
    distances = log_uniform(rng, 0.6, 2) * rng.uniform(0.8, 1.25, n_sources)
    heights = rng.normal(0, 0.12, n_sources)
    return distances[:, None] * np.stack([np.sin(turns), np.cos(turns), heights], axis=1)


def draw_room(rng: Generator, n_channels: int, n_sources: int, band: Band) -> tuple[Array, Delayed, Array]:
    """Responses (M, m, taps) in the band, their direct sound, and the diffuse field's (m, k, frequencies)."""
    microphones, places = draw_microphones(rng, n_channels), draw_places(rng, n_sources, n_channels)
    everything = np.vstack([places, microphones.places])
    size = np.ptp(everything, axis=0) + rng.uniform([1.2, 1.2, 1.8], [5, 5, 3])
    centre = rng.uniform(0.5 - everything.min(axis=0), size - 0.5 - everything.max(axis=0))
    reverberation = log_uniform(rng, 0.1, 0.6) if rng.random() < 0.95 else 0.01
    reverberation /= 1 + band.low_hz / 12_000  # air and walls absorb the treble
    volume, surface = size.prod(), 2 * np.sum(size * np.roll(size, 1))
    reflection = np.exp(-0.161 * volume / (surface * reverberation) / 2)  # Eyring's formula, in amplitude
    free_path = 4 * volume / surface / SPEED_OF_SOUND  # seconds between reflections

    hertz = np.linspace(band.low_hz, band.high_hz, round(SECONDS * band.sample_rate / 2) + 1)
    times = np.arange(2 * (len(hertz) - 1)) / band.sample_rate - LEAD_SECONDS
    around = rng.standard_normal((TAIL_DIRECTIONS, 3))
    gains, delays = microphones.response(around / np.linalg.norm(around, axis=1, keepdims=True), hertz)
    diffuse = gains * _delayed(hertz, delays) / np.sqrt(TAIL_DIRECTIONS)

    # A head, a phone's body or a table scatters the sound just before each microphone.
    scatter = rng.uniform(0.03, 0.2) if microphones.head or rng.random() < 0.25 else 0
    # An estimator finds one gain for all frequencies, from wherever the onsets were loudest.
    typical_hz = np.array([log_uniform(rng, 500, 4000)])

    responses, direct_gains, direct_delays = [], [], []
    for place in places:
        mirrored = (
            np.where(MIRRORINGS % 2, size - (centre + place), centre + place) + MIRRORINGS * size - centre
        )
        orders, ranges = np.abs(MIRRORINGS).sum(axis=1), np.linalg.norm(mirrored, axis=1)
        gains, delays = microphones.response(mirrored / ranges[:, None], hertz)
        paths = np.linalg.norm(mirrored - microphones.places[:, None], axis=2) + 0.1  # a source has some size
        delays = delays + ranges / SPEED_OF_SOUND if microphones.head else paths / SPEED_OF_SOUND
        behind = rng.uniform(0.55, 1)  # a talker sends less to the walls than to the front
        strengths = np.where(orders, behind * rng.uniform(0.6, 1.3, len(orders)) * reflection**orders, 1)
        gains = gains * (strengths / paths)[..., None]
        early = np.sum(gains * _delayed(hertz, delays + LEAD_SECONDS), axis=1)
        ripples = rng.normal(0, scatter, (n_channels, SCATTERED_PATHS, 1))
        early *= 1 + np.sum(ripples * _delayed(hertz, rng.uniform(1e-4, 1.5e-3, ripples.shape[:2])), axis=1)
        # A diffuse field brings 4πc/V of energy a second, where the direct sound has 1/distance².
        onset = np.clip((times - ranges[orders == 0] / SPEED_OF_SOUND) / (3 * free_path), 0, 1)
        density = 4 * np.pi * SPEED_OF_SOUND / volume / band.sample_rate * onset**2
        envelope = behind * np.sqrt(density) * 1e-3 ** (np.maximum(times, 0) / reverberation)
        waves = fft.rfft(rng.standard_normal((TAIL_DIRECTIONS, len(times))) * envelope)
        responses.append(fft.irfft(early + np.sum(diffuse * waves, axis=1)))
        typical = microphones.response(place[None] / np.linalg.norm(place), typical_hz)[0]
        direct_gains.append(np.abs(typical).ravel() / paths[:, orders == 0].ravel())
        direct_delays.append(delays[:, orders == 0].ravel())
    return np.array(responses), Delayed(np.array(direct_gains).T, np.array(direct_delays).T), diffuse


def in_random_room(
    rng: Generator, corpus: Corpus, n_channels: int, n_sources: int, seconds: int, plain: bool = True
) -> tuple[Array, Delayed]:
    """Voices' images (M, m, n) at 16 kHz, and their direct sound."""
    voices = draw_sources(rng, corpus, "speech", n_sources, PAPER_RATE, seconds * PAPER_RATE, plain)
    responses, direct, _ = draw_room(rng, n_channels, n_sources, Band(0, PAPER_RATE / 2))
    responses /= np.linalg.norm(responses, axis=(1, 2), keepdims=True)
    return oaconvolve(voices[:, None], responses, axes=2)[..., : voices.shape[1]], direct


def draw_studio(rng: Generator, n_sources: int, band: Band) -> tuple[Array, Delayed, Array]:
    """As `draw_room`, for a produced stereo mix: each source is panned, and most are spread by effects."""
    gaps = rng.uniform(0.4, 1, n_sources)
    turns = np.cumsum(gaps) / gaps[1:].sum() * np.radians(rng.uniform(35, 90))
    turns += np.pi / 4 - (turns[0] + turns[-1]) / 2
    gains = np.array([np.cos(turns), np.sin(turns)])
    times = np.arange(2 * round(SECONDS * band.sample_rate / 2)) / band.sample_rate - LEAD_SECONDS
    responses = np.zeros((n_sources, 2, len(times)))
    responses[..., np.abs(times).argmin()] = gains.T
    for response, column in zip(responses, gains.T, strict=True):
        for decay, chance in ((log_uniform(rng, 0.3, 1.2), 0.8), (log_uniform(rng, 0.003, 0.05), 0.4)):
            tail = rng.standard_normal(response.shape) * (times > 0) * 1e-3 ** (times.clip(0) / decay)
            tail *= (
                np.abs(column[:, None]) ** rng.random()
            )  # it follows the pan pot, or is sent to both sides
            response += (
                (rng.random() < chance) * tail / np.linalg.norm(tail) * 10 ** (-rng.uniform(3, 18) / 20)
            )
    diffuse = np.eye(2)[..., None] * np.ones(len(times) // 2 + 1)
    return responses, Delayed(np.abs(gains), np.zeros(gains.shape)), diffuse


def _delayed(hertz: Array, delays: Array) -> Array:
    """exp(−2πi f τ) for delays (...) and frequencies: (..., frequencies). Float32's sine is much faster."""
    turns = delays[..., None] * hertz
    angles = ((turns - np.rint(turns)) * (-2 * np.pi)).astype(np.float32)
    return np.cos(angles) + 1j * np.sin(angles)

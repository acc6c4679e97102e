"""A shoebox room with microphones and sources in it, simulated by pyroomacoustics' image sources."""

from threading import Lock
from typing import Annotated, Any, Self

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_sample_rate, as_signals
from ubss_core.base.errors import InputError
from ubss_core.base.progress import Progress, no_progress
from ubss_core.metrics import best_pairs
from ubss_core.scenes.checked import Checked
from ubss_core.signals.directions import angles, unit_columns
from ubss_core.spatial.delayed import MAX_SPREAD_SECONDS, Delayed

SPEED_OF_SOUND = 343.0  # m/s, as pyroomacoustics has it
SABINE = 24 * np.log(10) / SPEED_OF_SOUND  # reverberation time = this × volume / absorbing area
MAX_REFLECTIONS = 100  # in a row. The image sources grow with its cube: this is 1.4 million of them.
NEAREST_SOURCE, NEAREST_MICROPHONE = 0.1, 0.001  # metres from a microphone
ROUNDING = 1e-9  # far more than arithmetic loses, and far less than matters
PATTERN = 0.7  # a directional microphone's gain is this + (1 − this) × cos(angle): a wide cardioid
LEAD_SAMPLES = 40  # a response starts this early, to hold the first half of its fractional-delay filter
SECONDS_A_DEGREE = 1e-6  # so little that gains decide an order only where delays can't, as when crossed
KEPT_BYTES = 1 << 26  # of single sources' responses, so that moving one leaves the others' as they are

Side = Annotated[float, Field(ge=1, le=50)]
Place = tuple[float, float, float]


class Room(Checked):
    """Lengths are in metres, from one corner. Build one with `Room.of`, which raises `InputError`."""

    size: tuple[Side, Side, Side]
    reverberation: float = Field(ge=0)  # seconds to fall by 60 dB, by Sabine's formula; 0 gives pure delays
    microphones: tuple[Place, ...] = Field(min_length=limits.MIN_CHANNELS, max_length=limits.MAX_CHANNELS)
    sources: tuple[Place, ...] = Field(min_length=1, max_length=limits.MAX_SOURCES)
    directional: bool = False  # each microphone then faces away from their centre, as crossed ones do

    def changed(self, **changes: Any) -> "Room":
        return Room.of(**self.model_dump() | changes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, places in (("Microphone", self.microphones), ("Source", self.sources)):
            for number, place in enumerate(places, 1):
                if not all(0 < along < side for along, side in zip(place, self.size, strict=True)):
                    where = ", ".join(f"{along:g}" for along in place)
                    raise InputError(
                        f"{kind} {number}, at ({where}) m, is not inside the walls. Move it in.", "room"
                    )
                others = self.microphones if kind == "Source" else self.microphones[: number - 1]
                least = NEAREST_SOURCE if kind == "Source" else NEAREST_MICROPHONE
                if any(np.linalg.norm(np.subtract(place, other)) < least - ROUNDING for other in others):
                    raise InputError(
                        f"{kind} {number} is on a microphone. Move it {least} m away or more.", "room"
                    )
        shortest, longest = self.reverberation_range()
        if self.reverberation and not shortest <= self.reverberation <= longest:
            raise InputError(
                f"A room of this size can reverberate for {shortest:.3f} to {longest:.3f} s, not "
                f"{self.reverberation:g}. Choose one of those, or 0 for pure delays.",
                "room",
            )
        return self

    def reverberation_range(self) -> tuple[float, float]:
        """From walls that absorb everything to the most reflections that are simulated."""
        sides, neighbours = np.array(self.size), np.roll(self.size, 1)
        shortest = SABINE * sides.prod() / (2 * sides @ neighbours)
        reach = np.min(sides * neighbours / np.hypot(sides, neighbours))  # metres gained with each reflection
        return float(shortest), float(MAX_REFLECTIONS * reach / SPEED_OF_SOUND)

    def check_sources(self, count: int) -> None:
        if count != len(self.sources):
            raise InputError(
                f"The room has places for {len(self.sources)} sources, not {count}. Give each source one.",
                "room",
            )

    @property
    def centre(self) -> Array:
        """Of the microphones, (3,)."""
        return np.mean(self.microphones, axis=0)

    def bearings(self, places: ArrayLike) -> Array:
        """Degrees anticlockwise from the x axis at which the centre sees each of (k, 3): (k,)."""
        away = np.asarray(places) - self.centre
        return np.degrees(np.arctan2(away[:, 1], away[:, 0]))

    def distances(self, places: ArrayLike) -> Array:
        """Metres from each microphone to each of (k, 3): (m, k)."""
        return np.linalg.norm(np.array(self.microphones)[:, None] - np.asarray(places), axis=2)

    def delays(self, places: ArrayLike) -> Array:
        """Seconds after the first microphone at which each one hears each of (k, 3): (m, k)."""
        distances = self.distances(places)
        return (distances - distances[0]) / SPEED_OF_SOUND

    def direct_sound(self) -> Delayed:
        """The true gains, as unit columns, and delays, without the echoes."""
        distances = self.distances(self.sources)
        if np.ptp(distances, axis=0).max() / SPEED_OF_SOUND > MAX_SPREAD_SECONDS - ROUNDING:
            raise InputError(
                f"A source is over {MAX_SPREAD_SECONDS * SPEED_OF_SOUND:.0f} m further from one microphone "
                "than from another, which no method can line up. Move the microphones closer together.",
                "room",
            )
        gains = 1 / distances
        if self.directional:
            turns = np.radians(self.bearings(self.microphones))[:, None]
            x, y, _ = np.moveaxis(self.sources - np.array(self.microphones)[:, None], 2, 0)
            cosines = (x * np.cos(turns) + y * np.sin(turns)) / distances
            gains *= PATTERN + (1 - PATTERN) * cosines
        return Delayed(unit_columns(gains), self.delays(self.sources))

    def in_order(self, found: Delayed) -> Delayed:
        """An estimate with as many sources, renumbered as the true ones whose delays are nearest."""
        truth = self.direct_sound()
        gaps = np.linalg.norm(truth.delays[:, :, None] - found.delays[:, None], axis=0)
        order = best_pairs(-gaps - SECONDS_A_DEGREE * angles(truth.gains, found.gains))
        return Delayed(found.gains[:, order], found.delays[:, order])

    def responses(self, sample_rate: int) -> Array:
        """From each source to each microphone, (M, m, taps). The direct sound has a gain of 1 at 1 m."""
        rate = as_sample_rate(sample_rate)
        each: list[Array] = []
        for place in self.sources:
            each += self.responses_from(place, rate)
        taps = max(map(len, each))
        padded = [np.pad(response, (0, taps - len(response))) for response in each]
        return np.reshape(padded, (len(self.sources), len(self.microphones), taps))

    def responses_from(self, place: Place, sample_rate: int) -> tuple[Array, ...]:
        """To each microphone. Sources are simulated one at a time, as each holds all its image sources."""
        return _responses_of_one(self.model_copy(update={"sources": (place,)}), sample_rate)


def _size(responses: tuple[Array, ...]) -> int:
    return sum(response.nbytes for response in responses)


@cached(LRUCache(KEPT_BYTES, _size), lock=Lock())
def _responses_of_one(room: Room, sample_rate: int) -> tuple[Array, ...]:
    """From a room's only source to each microphone."""
    import pyroomacoustics  # most of a second, so it waits until it is needed
    from pyroomacoustics.directivities import CardioidFamily, DirectionVector

    absorption, order = 1.0, 0
    if room.reverberation:
        # At the very shortest, its own rounding could ask the walls to absorb more than everything.
        seconds = max(room.reverberation, (1 + ROUNDING) * room.reverberation_range()[0])
        absorption, order = pyroomacoustics.inverse_sabine(seconds, room.size)
    box = pyroomacoustics.ShoeBox(
        room.size, fs=sample_rate, materials=pyroomacoustics.Material(absorption), max_order=order
    )
    patterns = None
    if room.directional:
        facing = room.bearings(room.microphones) % 360
        patterns = [CardioidFamily(DirectionVector(degrees, 90), PATTERN) for degrees in facing]
    box.add_microphone_array(np.transpose(room.microphones), patterns)
    box.add_source(room.sources[0]).compute_rir()
    return tuple(response for (response,) in box.rir)


def simulate(sources: ArrayLike, sample_rate: int, room: Room, progress: Progress = no_progress) -> Array:
    """Sources (M, n) played in a room -> their images (M, m, n). The mixtures are their sum."""
    from scipy.signal import oaconvolve

    if not isinstance(room, Room):
        raise InputError(f"The room is a {type(room).__name__}. Make one with ubss.Room.of.", "room")
    signals, rate = as_signals(sources, "sources", "sources"), as_sample_rate(sample_rate)
    limits.check_extent(signals.shape[1], rate)
    room.check_sources(len(signals))
    limits.check_memory(len(room.microphones) * signals.nbytes, "The images")
    images = np.empty((len(signals), len(room.microphones), signals.shape[1]), signals.dtype)
    for source, (signal, place) in enumerate(zip(signals, room.sources, strict=True)):
        for channel, response in enumerate(room.responses_from(place, rate)):
            images[source, channel] = oaconvolve(signal, response[: len(signal)])[: len(signal)]
        progress((source + 1) / len(signals))
    return images

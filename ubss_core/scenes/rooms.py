"""A shoebox room with microphones and sources in it, simulated by pyroomacoustics' image sources."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_sample_rate, as_signals
from ubss_core.base.errors import InputError

SPEED_OF_SOUND = 343.0  # m/s, as pyroomacoustics has it
SABINE = 24 * np.log(10) / SPEED_OF_SOUND  # reverberation time = this × volume / absorbing area
MAX_REFLECTIONS = 100  # in a row. The image sources grow with its cube: this is 1.4 million of them.
NEAREST_SOURCE, NEAREST_MICROPHONE = 0.1, 0.005  # metres from a microphone

Side = Annotated[float, Field(ge=1, le=50)]
Place = tuple[float, float, float]


class Room(BaseModel):
    """Lengths are in metres, from one corner. Build one with `Room.of`, which raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    size: tuple[Side, Side, Side]
    reverberation: float = Field(ge=0)  # seconds to fall by 60 dB, by Sabine's formula; 0 gives pure delays
    microphones: tuple[Place, ...] = Field(min_length=limits.MIN_CHANNELS, max_length=limits.MAX_CHANNELS)
    sources: tuple[Place, ...] = Field(min_length=1, max_length=limits.MAX_SOURCES)

    @classmethod
    def of(cls, **fields: Any) -> "Room":
        plain = {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in fields.items()}
        try:
            return cls.model_validate(plain)
        except ValidationError as failure:
            raise InputError.of_validation(failure) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, places in (("Microphone", self.microphones), ("Source", self.sources)):
            for number, place in enumerate(places, 1):
                if not all(0 < along < side for along, side in zip(place, self.size, strict=True)):
                    raise InputError(
                        f"{kind} {number}, at {place}, is not inside the walls. Move it in.", "room"
                    )
                others = self.microphones if kind == "Source" else self.microphones[: number - 1]
                least = NEAREST_SOURCE if kind == "Source" else NEAREST_MICROPHONE
                if any(np.linalg.norm(np.subtract(place, other)) < least for other in others):
                    raise InputError(
                        f"{kind} {number} is on a microphone. Move it {least} m away or more.", "room"
                    )
        shortest, longest = self._reverberation_range()
        if self.reverberation and not shortest <= self.reverberation <= longest:
            raise InputError(
                f"A room of this size can reverberate for {shortest:.3f} to {longest:.3f} s, not "
                f"{self.reverberation:g}. Choose one of those, or 0 for pure delays.",
                "room",
            )
        return self

    def _reverberation_range(self) -> tuple[float, float]:
        """From walls that absorb everything to the most reflections that are simulated."""
        sides, neighbours = np.array(self.size), np.roll(self.size, 1)
        shortest = SABINE * sides.prod() / (2 * sides @ neighbours)
        gained = np.min(
            sides * neighbours / np.hypot(sides, neighbours)
        )  # metres of reach with each reflection
        return float(shortest), float(MAX_REFLECTIONS * gained / SPEED_OF_SOUND)

    def check_sources(self, count: int) -> None:
        if count != len(self.sources):
            raise InputError(
                f"The room has places for {len(self.sources)} sources, not {count}. Give each source one.",
                "room",
            )

    def responses(self, sample_rate: int) -> Array:
        """From each source to each microphone, (M, m, taps). The direct sound has a gain of 1 at 1 m."""
        import pyroomacoustics  # most of a second, so it waits until it is needed

        absorption, order = 1.0, 0
        if self.reverberation:
            absorption, order = pyroomacoustics.inverse_sabine(self.reverberation, self.size)
        each = []
        for place in self.sources:  # one at a time, as each holds all its image sources
            box = pyroomacoustics.ShoeBox(
                self.size, fs=sample_rate, materials=pyroomacoustics.Material(absorption), max_order=order
            )
            box.add_microphone_array(np.transpose(self.microphones)).add_source(place).compute_rir()
            each += [response for (response,) in box.rir]
        taps = max(map(len, each))
        padded = [np.pad(response, (0, taps - len(response))) for response in each]
        return np.reshape(padded, (len(self.sources), len(self.microphones), taps))


def simulate(sources: ArrayLike, sample_rate: int, room: Room) -> Array:
    """Sources (M, n) played in a room -> their images (M, m, n). The mixtures are their sum."""
    from scipy.signal import oaconvolve

    signals, rate = as_signals(sources, "sources", "sources"), as_sample_rate(sample_rate)
    limits.check_extent(signals.shape[1], rate)
    room.check_sources(len(signals))
    images = np.empty((len(signals), len(room.microphones), signals.shape[1]), signals.dtype)
    for image, signal, responses in zip(images, signals, room.responses(rate), strict=True):
        image[:] = oaconvolve(signal[None], responses, axes=1)[:, : len(signal)]
    return images

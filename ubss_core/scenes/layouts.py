"""Where microphones and sources stand in a room: presets, and changes that move several at once."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.scenes.rooms import NEAREST_MICROPHONE, Room

DECIMALS = 4  # of a metre: fine enough for microphones a millimetre apart, and short in a link
CANDIDATES = 600  # random places, of which a new source takes the best
WALL_GAP = 0.2  # metres that a new source keeps from the walls
MICROPHONE_GAP = 0.3  # and from the microphones


@dataclass(frozen=True)
class Layout:
    """Microphones around a centre, with the sources on an arc in front of them. Lengths are in metres."""

    label: str
    spacing: float
    distance: float
    reverberation: float
    n_channels: int = 2
    directional: bool = False
    size: tuple[float, float, float] = (5, 4, 2.7)
    centre: tuple[float, float, float] = (2.4, 1.4, 1.3)  # off the room's axes, where echoes would coincide
    source_height: float = 1.3
    widest_degrees: float = 55  # to either side of straight ahead
    first_degrees: tuple[float, ...] = ()  # the sources' directions, if there are no more than these

    def room(self, n_sources: int) -> Room:
        degrees = np.linspace(-self.widest_degrees, self.widest_degrees, n_sources)
        if n_sources <= len(self.first_degrees):
            degrees = np.sort(self.first_degrees[:n_sources])
        sources = self.centre + self.distance * _on_circle(90 - degrees)
        sources[:, 2] = self.source_height
        return Room.of(
            size=self.size,
            reverberation=self.reverberation,
            microphones=_ring(np.array(self.centre), self.spacing, self.n_channels),
            sources=sources.round(2),
            directional=self.directional,
        )


# fmt: off
LAYOUTS = {
    "spaced": Layout("Spaced pair", 0.3, 1.3, 0.2, directional=True),
    "phone": Layout("Phone on a table", 0.14, 0.8, 0.3, centre=(2.4, 1.7, 0.75), source_height=1.15),
    "laptop": Layout("Laptop", 0.06, 0.7, 0.25, centre=(2.4, 1.2, 0.95), source_height=1.15),
    "array": Layout("Small array", 0.1, 1.2, 0.3, n_channels=4, centre=(2.4, 1.9, 1.1), widest_degrees=125),
    "crossed": Layout("Crossed pair", NEAREST_MICROPHONE, 1.3, 0, directional=True),
    "sisec": Layout("SiSEC's layout", 1, 1.1, 0.13, size=(4.45, 3.55, 2.5), centre=(2.2, 1.3, 1.4),
                    source_height=1.4, first_degrees=(-50, 45, -10, 15)),
}
# fmt: on


def spacing_of(room: Room) -> float:
    """Metres between the two microphones that are farthest apart."""
    microphones = np.array(room.microphones)
    return float(np.linalg.norm(microphones[:, None] - microphones, axis=2).max())


def distance_of(room: Room) -> float:
    """The sources' mean distance in metres from the microphones' centre, along the floor."""
    return float(np.linalg.norm((room.sources - room.centre)[:, :2], axis=1).mean())


def with_spacing(room: Room, metres: float) -> Room:
    """The microphones drawn together or apart around their centre."""
    if not metres > 0:
        raise InputError(f"The spacing must be above 0 m, not {metres:g}.", "room")
    spread = (room.microphones - room.centre) * metres / spacing_of(room)
    return room.changed(microphones=(room.centre + spread).round(DECIMALS))


def with_distance(room: Room, metres: float) -> Room:
    """Every source this far from the microphones' centre, in its own direction and at its own height."""
    if not metres > 0:
        raise InputError(f"The distance must be above 0 m, not {metres:g}.", "room")
    sources = np.array(room.sources)
    moved = room.centre + metres * _on_circle(room.bearings(sources))
    moved[:, 2] = sources[:, 2]
    return room.changed(sources=moved.round(DECIMALS))


def with_microphone_count(room: Room, count: int) -> Room:
    """A ring of that many, as wide as the present ones."""
    return room.changed(microphones=_ring(room.centre, spacing_of(room), count))


def with_place_count(room: Room, count: int) -> Room:
    """Places for sources cut off or added. A new one has the delays least like the others'."""
    rng, reach = np.random.default_rng(0), distance_of(room)
    around = _on_circle(rng.uniform(0, 360, CANDIDATES)) * reach * rng.uniform(0.9, 1.1, (CANDIDATES, 1))
    candidates = np.clip(room.centre + around, WALL_GAP, np.subtract(room.size, WALL_GAP)).round(2)
    candidates[:, 2] = room.sources[-1][2]
    crowded = room.distances(candidates).min(axis=0) < MICROPHONE_GAP
    places = np.array(room.sources[:count])
    while len(places) < count:
        gaps = np.linalg.norm(room.delays(candidates)[:, :, None] - room.delays(places)[:, None], axis=0)
        places = np.vstack([places, candidates[np.where(crowded, 0, gaps.min(axis=1)).argmax()]])
    return room.changed(sources=places)


def _ring(centre: Array, width: float, count: int) -> Array:
    """(count, 3). The first is on the left, so two of them are left and right."""
    return (centre + width / 2 * _on_circle(180 - 360 * np.arange(count) / count)).round(DECIMALS)


def _on_circle(degrees: Array) -> Array:
    """Level unit vectors (k, 3), anticlockwise from the x axis."""
    turns = np.radians(degrees)
    return np.column_stack([np.cos(turns), np.sin(turns), np.zeros(len(turns))])

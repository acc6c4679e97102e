"""What a test is made from: a source separated by several methods, or any other system's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.listening.protocol import MAX_TITLE, RESERVED, one_line, unused
from ubss_core.scenes.uploads import Upload

MAX_RATE = 48_000  # what phones play; more would only load the network
LENGTH_TOLERANCE = 0.05


@dataclass(frozen=True)
class Material:
    """Versions of one passage, each (channels, n) at any level."""

    name: str
    sample_rate: int
    reference: Array
    systems: dict[str, Array]
    others: Array | None = None  # the sum of the other sources, for the interference anchor


def from_files(reference: Upload, systems: Sequence[Upload], others: Sequence[Upload] = ()) -> Material:
    """All of them at the reference's length and the highest of their rates."""
    files = [reference, *systems, *others]
    rate, channels = max(f.sample_rate for f in files), max(len(f.samples) for f in files)
    length = round(reference.seconds * rate)
    for file in files:
        if len(file.samples) > 2:
            raise InputError(f"{file.name} has {len(file.samples)} channels. Use mono or stereo files.")
    for file in systems:
        if file.seconds < (1 - LENGTH_TOLERANCE) * reference.seconds:
            raise InputError(
                f"{file.name} ends after {file.seconds:.1f} s of the excerpt's {reference.seconds:.1f} s, "
                "which would give it away. Choose a shorter excerpt."
            )

    def fit(file: Upload) -> Array:
        part = _resample(file.samples, file.sample_rate, rate)[:, :length]
        return np.broadcast_to(np.pad(part, [(0, 0), (0, length - part.shape[1])]), (channels, length))

    named: dict[str, Array] = {}
    for file in systems:
        named[unused(one_line(file.name, "system name", MAX_TITLE), {*named, *RESERVED})] = fit(file)
    rest = np.sum([fit(file) for file in others], axis=0) if others else None
    return playable(Material(reference.name, rate, fit(reference), named, rest))


def playable(material: Material) -> Material:
    rate = min(material.sample_rate, MAX_RATE)

    def convert(signal: Array) -> Array:
        return _resample(signal, material.sample_rate, rate).astype(np.float32)

    return replace(
        material,
        sample_rate=rate,
        reference=convert(material.reference),
        systems={name: convert(signal) for name, signal in material.systems.items()},
        others=None if material.others is None else convert(material.others),
    )


def _resample(signal: Array, rate: int, new_rate: int) -> Array:
    return signal if rate == new_rate else soxr.resample(signal.T, rate, new_rate, "VHQ").T

"""What a test is made from: a source separated by several methods, or any other system's files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import soxr

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.listening.alignment import find_delay
from ubss_core.listening.protocol import MAX_TITLE, MIN_SECONDS, RESERVED, one_line, unused
from ubss_core.scenes.uploads import Upload

MAX_RATE = 48_000  # what phones play; more would only load the network


@dataclass(frozen=True)
class Material:
    """Versions of one passage, each (channels, n) at any level."""

    name: str
    sample_rate: int
    reference: Array
    systems: dict[str, Array]
    others: Array | None = None  # the sum of the other sources, for the interference anchor
    delays: dict[str, float | None] = field(default_factory=dict)  # as in `protocol.Excerpt`
    seconds_cut: float = 0  # from the reference, to leave what every output covers


def from_files(reference: Upload, systems: Sequence[Upload], others: Sequence[Upload] = ()) -> Material:
    """In step, at the highest of their rates, and cut to the part that every output covers.

    Padding a short or late output with silence would give it away.
    """
    files = [reference, *systems, *others]
    rate = min(max(file.sample_rate for file in files), MAX_RATE)
    channels = max(len(file.samples) for file in files)
    for file in files:
        if len(file.samples) > 2:
            raise InputError(f"{file.name} has {len(file.samples)} channels. Use mono or stereo files.")

    def convert(file: Upload) -> Array:
        signal = _resample(file.samples, file.sample_rate, rate).astype(np.float32)
        return np.broadcast_to(signal, (channels, signal.shape[1]))

    target = convert(reference)
    outputs = dict(zip(system_names([file.name for file in systems]), map(convert, systems), strict=True))
    found = {name: find_delay(target, output, rate) for name, output in outputs.items()}
    delays = {name: delay or 0 for name, delay in found.items()}

    start, stop = 0, target.shape[1]  # counted in the reference's samples
    for name, output in outputs.items():
        before = stop - start
        start, stop = max(start, -delays[name]), min(stop, output.shape[1] - delays[name])
        if stop - start < MIN_SECONDS * rate <= before:
            raise InputError(
                f"“{name}” leaves only {max(stop - start, 0) / rate:.2f} s that all files of "
                f"{reference.name} share; an excerpt needs {MIN_SECONDS} s. Use a longer output, or start "
                "earlier."
            )

    rest = np.zeros((channels, stop - start), np.float32)
    for file in others:  # a source that ends early is silent in the mixture too
        part = convert(file)[:, start:stop]
        rest[:, : part.shape[1]] += part
    return Material(
        reference.name,
        rate,
        target[:, start:stop],
        {name: output[:, start + delays[name] : stop + delays[name]] for name, output in outputs.items()},
        rest if others else None,
        delays={name: None if delay is None else delay / rate for name, delay in found.items()},
        seconds_cut=(target.shape[1] - (stop - start)) / rate,
    )


def system_names(typed: Sequence[str]) -> list[str]:
    """One excerpt's systems as they are stored. The name is all that links a system's excerpts."""
    names = [unused(one_line(name, "system name", MAX_TITLE), RESERVED) for name in typed]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two outputs of one excerpt are named “{name}”. Give each system its own name.")
    return names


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

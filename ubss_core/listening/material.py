"""What a test is made from: a source separated by several methods, or any other system's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr

from ubss_core.errors import InputError
from ubss_core.kinds import Array, Progress, no_progress, part_of
from ubss_core.listening.protocol import MAX_TITLE, RESERVED, one_line, unused
from ubss_core.scenes import stages
from ubss_core.scenes.settings import Settings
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


def from_scene(
    name: str,
    settings: Settings,
    targets: Sequence[int],
    methods: Sequence[str],
    uploads: stages.Uploads = stages.NO_UPLOADS,
    progress: Progress = no_progress,
) -> list[Material]:
    """One excerpt for each target source, as each method separates it."""
    scene = stages.build_scene(settings, uploads)
    if scene.sources is None:
        raise InputError("A finished recording has no true source to be the reference. Use a mixed scene.")
    estimates = {}
    for i, method in enumerate(methods):
        share = part_of(progress, i / len(methods), (i + 1) / len(methods))
        scores = stages.run(settings.changed(method=method), uploads, share).scores
        assert scores is not None
        estimates[method] = scores.matched
    return [
        _playable(
            Material(
                f"{name}: {scene.names[target]}",
                scene.sample_rate,
                scene.sources[[target]],
                {method: matched[[target]] for method, matched in estimates.items()},
                np.delete(scene.sources, target, axis=0).sum(axis=0, keepdims=True),
            )
        )
        for target in targets
    ]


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
    return _playable(Material(reference.name, rate, fit(reference), named, rest))


def _playable(material: Material) -> Material:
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

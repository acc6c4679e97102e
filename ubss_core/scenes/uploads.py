"""A user's own audio, as a source to mix or as a finished recording."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from types import MappingProxyType
from typing import IO

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.base.limits import MAX_UPLOAD_VALUES
from ubss_core.files.audio import read_audio, read_recording, to_mono
from ubss_core.scenes.settings import UPLOAD
from ubss_core.scenes.sources import CLIP_RMS
from ubss_core.signals.recording import Recording


@dataclass(frozen=True)
class Upload:
    name: str
    samples: Array  # (channels, n)
    sample_rate: int

    @classmethod
    def of_recording(cls, files: Sequence[IO[bytes]]) -> "Upload":
        """From one multichannel file, or one file a channel."""
        samples, rate = read_recording(files, max_values=MAX_UPLOAD_VALUES)
        Recording.of(samples, rate).channels.refuse_identical()
        return cls(", ".join(file.name for file in files), samples, rate)

    @classmethod
    def of_source(cls, file: IO[bytes]) -> "Upload":
        """In mono, and as loud as the demo clips, so that the matrix alone sets the balance."""
        samples, rate = read_audio(file, max_values=MAX_UPLOAD_VALUES)
        mono = samples.mean(axis=0, keepdims=True)
        if not (level := mono.std(dtype=float)):
            raise InputError(f"{file.name} is silent. Use a file that holds sound.")
        return cls(file.name.rpartition(".")[0] or file.name, mono * float(CLIP_RMS / level), rate)

    @cached_property
    def key(self) -> str:
        digest = blake2b(f"{self.name}/{self.sample_rate}/{len(self.samples)}".encode(), digest_size=16)
        digest.update(np.ascontiguousarray(self.samples).data)
        return UPLOAD + digest.hexdigest()

    @property
    def seconds(self) -> float:
        return self.samples.shape[1] / self.sample_rate

    def loudest_start(self, seconds: int) -> int:
        """The whole second at which the loudest stretch of this length begins."""
        starts = range(max(int(self.seconds), 1))
        energies = [np.square(self.excerpt(start, 1)).sum() for start in starts]
        return int(np.convolve(energies, np.ones(min(seconds, len(starts))), "valid").argmax())

    def excerpt(self, start: float, seconds: float) -> Array:
        """Up to `seconds` from `start`, (channels, n)."""
        first = round(start * self.sample_rate)
        return self.samples[:, first : first + round(seconds * self.sample_rate)].astype(float)

    def as_source(self, start: float, seconds: float, sample_rate: int) -> Array:
        """Exactly `seconds` in mono at `sample_rate`, (n,), padded with silence."""
        mono = to_mono(self.excerpt(start, seconds), self.sample_rate, sample_rate)
        length = round(seconds * sample_rate)
        return np.pad(mono[:length], (0, max(length - len(mono), 0)))


Uploads = Mapping[str, Upload]
NO_UPLOADS: Uploads = MappingProxyType({})


def gather(keys: Iterable[str], uploads: Uploads) -> dict[str, Upload]:
    """The uploads among `keys`, all of which must be at hand."""
    try:
        return {key: uploads[key] for key in keys if key.startswith(UPLOAD)}
    except KeyError:
        raise InputError(
            "This scene uses uploaded audio, which doesn't travel in a link or a scene file. "
            "Upload it again on the Mix page.",
            "sources",
        ) from None

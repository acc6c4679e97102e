"""A user's own audio, as a source to mix or as a finished recording."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from ubss_core.errors import InputError
from ubss_core.files.audio import to_mono
from ubss_core.kinds import Array
from ubss_core.scenes.settings import UPLOAD


@dataclass(frozen=True)
class Upload:
    name: str
    samples: Array  # (channels, n)
    sample_rate: int

    @cached_property
    def key(self) -> str:
        digest = blake2b(f"{self.name}/{self.sample_rate}/{len(self.samples)}".encode(), digest_size=16)
        digest.update(np.ascontiguousarray(self.samples).data)
        return UPLOAD + digest.hexdigest()

    @property
    def seconds(self) -> float:
        return self.samples.shape[1] / self.sample_rate

    def excerpt(self, start: float, seconds: float) -> Array:
        """Up to `seconds` from `start`, (channels, n)."""
        first = round(start * self.sample_rate)
        return self.samples[:, first : first + round(seconds * self.sample_rate)].astype(float)

    def as_source(self, start: float, seconds: float, sample_rate: int) -> Array:
        """Exactly `seconds` in mono at `sample_rate`, (n,), padded with silence."""
        mono = to_mono(self.excerpt(start, seconds), self.sample_rate, sample_rate)
        length = round(seconds * sample_rate)
        return np.pad(mono[:length], (0, max(length - len(mono), 0)))


def gather(keys: Iterable[str], uploads: Mapping[str, Upload]) -> dict[str, Upload]:
    """The uploads among `keys`, all of which must be at hand."""
    try:
        return {key: uploads[key] for key in keys if key.startswith(UPLOAD)}
    except KeyError:
        raise InputError(
            "This scene uses uploaded audio, which doesn't travel in a link or a scene file. "
            "Upload it again on the Mix page.",
            "sources",
        ) from None

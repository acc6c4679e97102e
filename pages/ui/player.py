"""One player for several sounds: it switches without a gap, at the same position and one shared gain."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from pages.ui.component import mount
from ubss_core.base.arrays import Array
from ubss_core.plots.colours import NEUTRAL
from ubss_core.plots.spectrogram import mel_levels
from ubss_core.studio.cache import remember

PEAK = 0.9


@dataclass(frozen=True)
class Track:
    """Its texts are shown as they are; they need no escaping."""

    label: str
    samples: Array  # (n,)
    colour: str = NEUTRAL
    note: str = ""  # beside the label, such as a score
    group: str = ""  # tracks of one group share a heading and a row


def player(
    tracks: Sequence[Track], sample_rate: int, key: str, *, identity: Hashable, spectrograms: bool = True
) -> None:
    """`identity` must change whenever the samples do, such as `run_key(settings)`."""
    fields = ("label", "colour", "note", "group")
    length = max(len(track.samples) for track in tracks)

    def pack() -> tuple[dict[str, object], bytes]:
        signals = np.zeros((len(tracks), length), np.float32)
        for row, track in zip(signals, tracks, strict=True):
            row[: len(track.samples)] = track.samples
        signals *= PEAK / (np.abs(signals).max() or 1)
        body = np.rint(signals * 32767).astype("<i2").tobytes()
        if not spectrograms:
            return {}, body
        levels, ticks = mel_levels(signals, sample_rate)
        return {"picture": levels.shape[1:], "ticks": ticks}, body + levels.tobytes()

    extras, body = remember(("player", key, identity, len(tracks), spectrograms), pack)
    described = [{name: getattr(track, name) for name in fields} for track in tracks]
    header = json.dumps({"tracks": described, "rate": sample_rate, "length": length} | extras).encode()
    mount("player", data=b"".join([len(header).to_bytes(4, "little"), header, body]), key=key)

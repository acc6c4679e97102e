"""One player for several sounds: it switches without a gap, at the same position and one shared gain."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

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
    samples: Array  # (n,), or (2, n) for left and right
    colour: str = NEUTRAL
    note: str = ""  # beside the label, such as a score
    group: str = ""  # tracks of one group share a heading and a row


def player(
    tracks: Sequence[Track],
    sample_rate: int,
    key: str,
    *,
    identity: Hashable,
    spectrograms: bool = True,
    loops: bool = False,
    tour: Sequence[int] = (),
) -> None:
    """`identity` must change whenever the samples do, such as `run_key(settings)`.

    tour: these tracks start to play by themselves, one after another.
    """
    asked = {"tracks": list(tour), "ticket": token_hex(4)} if tour else None
    data = packed(tracks, sample_rate, (key, identity), spectrograms, loops=loops, tour=asked)
    mount("player", data=data, key=key)


def packed(
    tracks: Sequence[Track], sample_rate: int, identity: Hashable, spectrograms: bool, **more: Any
) -> bytes:
    """As `unpack` in transport.js reads it."""
    rows = [np.atleast_2d(track.samples) for track in tracks]
    length = max(row.shape[1] for row in rows)

    def pack() -> tuple[dict[str, object], bytes]:
        sounds = [np.pad(row.astype(np.float32), [(0, 0), (0, length - row.shape[1])]) for row in rows]
        signals = np.concatenate(sounds)
        signals *= PEAK / (np.abs(signals).max() or 1)
        body = np.rint(signals * 32767).astype("<i2").tobytes()
        if not spectrograms:
            return {}, body
        levels, ticks = mel_levels(sounds, sample_rate)
        return {"picture": levels.shape[1:], "ticks": ticks}, body + levels.tobytes()

    extras, body = remember(("player", identity, len(tracks), spectrograms), pack)
    described = [
        {
            "label": track.label,
            "colour": track.colour,
            "note": track.note,
            "group": track.group,
            "width": len(row),
        }
        for track, row in zip(tracks, rows, strict=True)
    ]
    header = json.dumps({"tracks": described, "rate": sample_rate, "length": length} | extras | more).encode()
    return b"".join([len(header).to_bytes(4, "little"), header, body])

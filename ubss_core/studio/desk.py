"""The mixing desk's faders, and the files that it gives. Its last strip is the residual."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.files import wav_bytes
from ubss_core.scenes.runs import Outcome
from ubss_core.separation import Separation
from ubss_core.signals.blocks import spans

LOWEST_DB, HIGHEST_DB = -30, 6  # playback keeps this much headroom


class Fader(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    gain: float = Field(default=0, ge=LOWEST_DB, le=HIGHEST_DB)
    pan: float = Field(default=0, ge=-1, le=1)  # from all in the first channel to all in the last
    mute: bool = False
    solo: bool = False


def to_texts(faders: Sequence[Fader]) -> tuple[str, ...]:
    """For a link. The residual comes first there, so that it keeps its fader when the count changes."""
    if all(fader == Fader() for fader in faders):
        return ()
    return tuple(f"{f.gain:g},{f.pan:g},{f.mute:d},{f.solo:d}" for f in (faders[-1], *faders[:-1]))


def from_texts(texts: Sequence[str], n_sources: int) -> list[Fader]:
    """One for each source, then the residual's. What doesn't read as a fader is left level."""
    faders = [Fader()] * (n_sources + 1)
    for index, text in enumerate(texts[: len(faders)]):
        fields: dict[str, Any] = dict(zip(Fader.model_fields, text.split(","), strict=False))
        with suppress(ValidationError):
            faders[index] = Fader(**fields)
    return [*faders[1:], faders[0]]


def spread(places: Array, n_outputs: int) -> Array:
    """Gains (outputs, k) that put sounds at `places` (k,), 0 to 1, along a row of outputs, as loud."""
    away = np.abs(places * (n_outputs - 1) - np.arange(n_outputs)[:, None])
    return np.where(away < 1, np.cos(away * np.pi / 2), 0)


def panning(pan: float, n_channels: int) -> Array:
    """(m, m): each channel moves that share of its way to one end. For two, it is Web Audio's panner."""
    places, end = np.linspace(0, 1, n_channels), float(pan > 0)
    return spread(places + abs(pan) * (end - places), n_channels)


def in_stereo(image: Array) -> Array:
    """(m, n) -> (2, n), with the channels side by side from left to right."""
    return spread(np.linspace(0, 1, len(image)), 2) @ image


def remix(separation: Separation, order: Sequence[int], faders: Sequence[Fader]) -> Array:
    """The recording (m, n) as the faders have it. `order` is the output on each source's strip, or -1.

    An output that is on no strip follows a level fader.
    """
    any_solo, total = any(fader.solo for fader in faders), np.zeros_like(separation.residual)

    def add(image: Array, fader: Fader) -> None:
        if not fader.mute and (fader.solo or not any_solo):
            gains = 10 ** (fader.gain / 20) * panning(fader.pan, len(image))
            for span in spans(image.shape[1]):
                total[:, span] += gains @ image[:, span]

    by_output = dict(zip(order, faders[:-1], strict=True))
    for output in range(len(separation.parts)):
        add(separation.parts.image(output), by_output.get(output, Fader()))
    add(separation.residual, faders[-1])
    return total


def stems_zip(separation: Separation, order: Sequence[int], names: Sequence[str], sample_rate: int) -> bytes:
    """Each strip's image under its number, then any other outputs, the residual, and a note on them."""
    others = [output for output in range(len(separation.parts)) if output not in order]
    titles = [*names, *["found only in the whole file"] * len(others)]
    lines = [f"Separated by ubss with {separation.method}. These files add up to the recording.", ""]
    archive = BytesIO()
    with ZipFile(archive, "w") as zipped:
        for number, (output, title) in enumerate(zip([*order, *others], titles, strict=True), 1):
            if output >= 0:
                zipped.writestr(f"stem_{number}.wav", wav_bytes(separation.parts.image(output), sample_rate))
                lines.append(f"stem_{number}.wav: {title}")
        zipped.writestr("residual.wav", wav_bytes(separation.residual, sample_rate))
        lines += ["residual.wav: what no source was given, such as noise", "", *separation.warnings]
        zipped.writestr("README.txt", "\n".join(lines).strip() + "\n")
    return archive.getvalue()


def order_in_whole(whole: Separation, excerpt: Outcome, start: float) -> list[int]:
    """For each of an excerpt's sources, the whole file's output that is most like it there, or -1."""
    first, length = round(start * excerpt.scene.sample_rate), excerpt.scene.mixtures.shape[1]
    known = [excerpt.image(source).ravel() for source in range(len(excerpt.names))]
    found = [whole.parts.image(i)[:, first : first + length].flatten() for i in range(len(whole.parts))]
    return metrics.score(known, found).order.tolist()

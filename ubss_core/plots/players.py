"""Sounds and their spectrograms as plain HTML that needs no script and no other file."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO

import numpy as np
import soundfile

from ubss_core.base.arrays import Array
from ubss_core.plots.spectrogram import mel_levels

PEAK = 0.9


def playable(sounds: Sequence[Array]) -> list[Array]:
    """Sounds (m, n) at one shared gain. Past stereo, the first and the last channel stand for all."""
    heard = [sound[[0, -1]] if len(sound) > 2 else sound for sound in sounds]
    peak = max(float(np.abs(sound).max()) for sound in heard) or 1
    return [(sound.astype(float) * (PEAK / peak)).astype(np.float32) for sound in heard]


def audio_html(sound: Array, sample_rate: int, label: str) -> str:
    """A player for one of `playable`'s sounds. FLAC, because a lossy codec would add artefacts of its own."""
    soundfile.write(file := BytesIO(), sound.T, sample_rate, "PCM_16", format="FLAC")
    return (
        f'<audio controls preload="metadata" aria-label="{escape(label)}" style="width:13.5rem;height:2rem" '
        f'src="data:audio/flac;base64,{b64encode(file.getvalue()).decode()}"></audio>'
    )


def spectrograms_html(sounds: Sequence[Array], sample_rate: int) -> list[str]:
    """A picture of each of `playable`'s sounds, in its loudest channel, all on one scale."""
    from PIL import Image
    from plotly.colors import hex_to_rgb, sequential

    loudest = np.array([sound[np.sum(sound**2, axis=1).argmax()] for sound in sounds])
    stops = np.array([hex_to_rgb(colour) for colour in sequential.Magma])
    places = np.linspace(0, 255, len(stops))
    palette = np.column_stack([np.interp(np.arange(256), places, part) for part in stops.T])
    pictures = []
    for levels in mel_levels(loudest, sample_rate)[0]:
        picture = Image.fromarray(levels[::-1])
        picture.putpalette(palette.astype(np.uint8).tobytes())
        picture.save(file := BytesIO(), "PNG")
        pictures.append(
            '<img alt="Spectrogram" style="width:20rem;height:4rem;display:block;margin:0" '
            f'src="data:image/png;base64,{b64encode(file.getvalue()).decode()}">'
        )
    return pictures

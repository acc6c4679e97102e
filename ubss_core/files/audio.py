"""Audio files in and out. Samples are float32, shaped (channels, n)."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np
import soundfile
import soxr

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.signals.blocks import spans

File = Path | str | IO[bytes]
OPEN_ENDED = 0x7FFF_0000  # a WAV that was written to a pipe claims at least this many bytes
LENGTH_SLACK_SECONDS = 0.1  # lossy codecs pad a little


def read_audio(file: File) -> tuple[Array, int]:
    """The samples and their rate. An open file is named in messages by its `name`."""
    with _opened(file) as sound:
        samples = sound.read(dtype="float32", always_2d=True).T
        # An MP3 with no length header has only an estimated length.
        slack = 0.02 * sound.frames + LENGTH_SLACK_SECONDS * sound.samplerate if sound.format == "MP3" else 0
        if samples.shape[1] < max(sound.frames - slack, 1):
            raise _cut_short(file)
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError(f"{_name(file)} contains NaN or infinity. Export it again without those samples.")
    return samples, sound.samplerate


def read_recording(files: Sequence[File]) -> tuple[Array, int]:
    """Mixtures (m, n) and their rate, from one multichannel file or one file a channel."""
    limits.check_channels(max(len(files), limits.MIN_CHANNELS))
    channels, rates, lengths = _headers(files)
    limits.check_channels(sum(channels), _name(files[0]) if len(files) == 1 else "The recording")
    if len(files) == 1:
        return read_audio(files[0])
    if max(channels) > 1:
        raise InputError(
            f"{_name(files[int(np.argmax(channels))])} has {max(channels)} channels. Give either one "
            "multichannel file, or one mono file a channel."
        )
    if len(set(rates)) > 1 or np.ptp(lengths) > LENGTH_SLACK_SECONDS * rates[0]:
        found = ", ".join(
            f"{_name(file)} is {length / rate:.2f} s at {rate} Hz"
            for file, rate, length in zip(files, rates, lengths, strict=True)
        )
        raise InputError(f"The channels of one recording must share a rate and a length, but {found}.")
    return read_sources(files)


def read_sources(files: Sequence[File]) -> tuple[Array, int]:
    """One mono source a file, (M, n), at the highest rate among them and padded to the longest."""
    limits.check_source_count(len(files))
    rate = max(_headers(files)[1])
    rows = [to_mono(*read_audio(file), rate) for file in files]
    sources = np.zeros((len(rows), max(map(len, rows))), np.float32)
    for source, row in zip(sources, rows, strict=True):
        source[: len(row)] = row
    return sources, rate


def to_mono(samples: Array, sample_rate: int, new_rate: int) -> Array:
    """(channels, n) -> the channels' mean at `new_rate`."""
    mono = samples.mean(axis=0)
    return mono if new_rate == sample_rate else soxr.resample(mono, sample_rate, new_rate)


def write_wav(file: File, signals: Array, sample_rate: int) -> None:
    """(n,) or (channels, n) as a floating-point WAV, which keeps peaks above 1."""
    rows = np.atleast_2d(signals)
    with soundfile.SoundFile(file, "w", sample_rate, len(rows), "FLOAT", format="WAV") as sound:
        for span in spans(rows.shape[1]):
            sound.write(rows[:, span].T)


def wav_bytes(signals: Array, sample_rate: int) -> bytes:
    write_wav(file := BytesIO(), signals, sample_rate)
    return file.getvalue()


def _name(file: File) -> str:
    return str(file) if isinstance(file, Path | str) else getattr(file, "name", "The file")


def _cut_short(file: File) -> InputError:
    return InputError(f"{_name(file)} is truncated or damaged: it ends early. Copy or export it again.")


def _headers(files: Sequence[File]) -> list[tuple[int, ...]]:
    """The files' channel counts, rates and lengths."""
    headers = []
    for file in files:
        with _opened(file) as sound:
            headers.append((sound.channels, sound.samplerate, sound.frames))
    return list(zip(*headers, strict=True))


@contextmanager
def _opened(file: File) -> Iterator[soundfile.SoundFile]:
    """An open file whose header is within the limits."""
    name = _name(file)
    if not isinstance(file, Path | str):
        file.seek(0)
    elif not Path(file).is_file():
        raise InputError(f"There is no file {name}. Check its name.")
    elif not Path(file).stat().st_size:
        raise InputError(f"{name} is empty. Copy or export it again.")
    try:
        sound = soundfile.SoundFile(file)
    except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: headerless .raw
        raise InputError(
            f"{name} is damaged, or not audio that ubss reads: WAV, FLAC, MP3 or Ogg. Convert other "
            "formats, such as m4a or webm, first: ffmpeg -i INPUT output.wav"
        ) from error
    with sound:
        # libsndfile reads a truncated WAV, AIFF or Ogg as if it were whole, and says so only in its log.
        claim = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)", sound.extra_info)
        if (claim and int(claim[2]) < int(claim[1]) < OPEN_ENDED) or "lacks an end-of" in sound.extra_info:
            raise _cut_short(file)
        limits.check_extent(sound.frames, sound.samplerate, name)
        limits.check_channels(max(sound.channels, limits.MIN_CHANNELS), name)
        try:
            yield sound
        except soundfile.LibsndfileError as error:
            raise _cut_short(file) from error

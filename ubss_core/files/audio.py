"""Audio files in and out. Samples are float32, shaped (channels, n)."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_signals, as_whole_number
from ubss_core.base.errors import InputError
from ubss_core.files.decoding import LOSSY_SLACK_SECONDS, Header, decode, read_header
from ubss_core.files.pcm import at_full_scale
from ubss_core.mixing.offsets import MAX_OFFSET_SECONDS, offsets_of
from ubss_core.signals.blocks import spans

File = Path | str | IO[bytes]
Sound = tuple[Array, int]  # samples (channels, n), and their rate
LOUDEST_PEAK = 100  # 40 dB over full scale: more than a mix gives, and less than quiet 16-bit integers


def read_audio(file: File, *, max_values: int | None = None) -> Sound:
    """The sound of any audio or video file that FFmpeg decodes. An open file is named by its `name`.

    max_values: refuse a file with more samples than this, over all its channels.
    """
    with _opened(file) as opened:
        samples, rate = decode(opened, _name(file), max_values)
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError(f"{_name(file)} contains NaN or infinity. Export it again without those samples.")
    return samples, rate


def read_recording(files: Sequence[File], *, max_values: int | None = None) -> Sound:
    """Mixtures (m, n) and their rate, from one multichannel file or one file a channel."""
    limits.check_channels(max(len(files), limits.MIN_CHANNELS))
    channels = channel_counts(files)
    limits.check_channels(sum(channels), _name(files[0]) if len(files) == 1 else "The recording")
    if len(files) == 1:
        return read_audio(files[0], max_values=max_values)
    if max(channels) > 1:
        raise InputError(
            f"{_name(files[int(np.argmax(channels))])} has {max(channels)} channels. Give either one "
            "multichannel file, or one mono file a channel."
        )
    sounds = [read_audio(file, max_values=max_values and max_values // len(files)) for file in files]
    rates = [rate for _, rate in sounds]
    seconds = [samples.shape[1] / rate for samples, rate in sounds]
    limits.check_length(max(seconds), len(files), max(rates), "The recording", max_values)
    mixtures, highest = _stacked(sounds)
    alike = len(set(rates)) == 1 and np.ptp(seconds) <= LOSSY_SLACK_SECONDS
    # Two recorders start and stop at their own times. A shared sound shows that they belong together.
    if not alike and not offsets_of(mixtures, highest).any():
        found = ", ".join(
            f"{_name(file)} is {length:.2f} s at {rate} Hz"
            for file, rate, length in zip(files, rates, seconds, strict=True)
        )
        raise InputError(
            "The channels of one recording must share a rate and a length, or else hear the same sound "
            f"within {MAX_OFFSET_SECONDS} s of each other. But {found}."
        )
    return mixtures, highest


def excerpt(samples: Array, sample_rate: int, start: float, seconds: float | None) -> Array:
    """`seconds` of (..., n) from `start`, or as much as there is."""
    length = samples.shape[-1] / sample_rate
    if not 0 <= start < length:
        raise InputError(
            f"The recording lasts {length:.1f} s, so it has nothing at {start:g} s. Start earlier.", "start"
        )
    if seconds is not None and not seconds > 0:
        raise InputError(f"An excerpt must last more than 0 s, not {seconds:g}.", "seconds")
    first = round(start * sample_rate)
    return samples[..., first : first + round(min(seconds or length, length) * sample_rate)]


def read_sources(files: Sequence[File]) -> Sound:
    """One mono source a file, (M, n), at the highest rate among them and padded to the longest."""
    limits.check_source_count(len(files))
    channel_counts(files)  # refuses a file past the limits before any is decoded
    sounds = map(read_audio, files)
    return _stacked([(samples.mean(axis=0, keepdims=True), rate) for samples, rate in sounds])


def header_of(file: File) -> Header:
    """It must be within the limits."""
    with _opened(file) as opened:
        return read_header(opened, _name(file))


def channel_counts(files: Sequence[File]) -> list[int]:
    return [header_of(file).n_channels for file in files]


def resampled(samples: Array, sample_rate: int, new_rate: int) -> Array:
    """(n,) or (channels, n) at `new_rate`."""
    return samples if new_rate == sample_rate else soxr.resample(samples.T, sample_rate, new_rate).T


def to_mono(samples: Array, sample_rate: int, new_rate: int) -> Array:
    """(channels, n) -> the channels' mean at `new_rate`."""
    return resampled(samples.mean(axis=0), sample_rate, new_rate)


def write_wav(file: File, signals: ArrayLike, sample_rate: int) -> None:
    """(n,) or (channels, n) as a floating-point WAV, in which 1 is full scale and higher peaks are kept.

    Integers of 8, 16 or 32 bits are PCM, so their type's range is full scale.
    """
    if isinstance(signals, np.ndarray) and signals.dtype.kind in "iu" and signals.itemsize <= 4:
        signals = at_full_scale(signals)
    rows = as_signals(signals, "signals", "channels")
    peak = max(rows.max(), -rows.min())
    if peak > LOUDEST_PEAK:
        raise InputError(
            f"The signals peak at {peak:,.0f}, but full scale in a WAV is 1, so the file would be deafening. "
            "If they came from 16-bit integers, divide them by 32768; otherwise by their peak."
        )
    if not 0 < (rate := as_whole_number(sample_rate, "sample_rate")) < 2**31:
        raise InputError(
            f"A WAV can't have a sample rate of {rate}. Give the signals' own, in Hz.", "sample_rate"
        )
    write_unscaled(file, rows, rate)


def write_unscaled(file: File, signals: Array, sample_rate: int) -> None:
    """As `write_wav`, for floats that are known to be in a WAV's units, however loud."""
    rows = np.atleast_2d(signals)
    try:
        with soundfile.SoundFile(file, "w", sample_rate, len(rows), "FLOAT", format="WAV") as sound:
            for span in spans(rows.shape[1]):
                sound.write(rows[:, span].T)
    except soundfile.LibsndfileError as error:  # it says no more than "System error"
        raise OSError(
            f"{Path(_name(file)).name} couldn't be written. Check that the disk isn't full, and that the "
            "folder exists and may be written to."
        ) from error


def wav_bytes(signals: Array, sample_rate: int) -> bytes:
    write_unscaled(file := BytesIO(), signals, sample_rate)
    return file.getvalue()


def _stacked(sounds: Sequence[Sound]) -> Sound:
    """Mono sounds as the rows of one array, at the highest rate and padded to the longest."""
    highest = max(rate for _, rate in sounds)
    rows = [resampled(samples[0], rate, highest) for samples, rate in sounds]
    stacked = np.zeros((len(rows), max(map(len, rows))), np.float32)
    for padded, row in zip(stacked, rows, strict=True):
        padded[: len(row)] = row
    return stacked, highest


def _name(file: File) -> str:
    return str(file) if isinstance(file, Path | str) else getattr(file, "name", "The file")


@contextmanager
def _opened(file: File) -> Iterator[IO[bytes]]:
    if not isinstance(file, Path | str):
        yield file
    elif not Path(file).is_file():
        raise InputError(f"There is no file {file}. Check its name.")
    elif not os.access(file, os.R_OK):
        raise InputError(f"{file} may not be read by you. Change its permissions.")
    elif not Path(file).stat().st_size:
        raise InputError(f"{file} is empty. Copy or export it again.")
    else:
        with Path(file).open("rb") as opened:
            yield opened

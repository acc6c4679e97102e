"""A file's sound, decoded whole or refused. FFmpeg alone would skip what it can't read and carry on."""

import math
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import IO, Any

import av
import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.files import container as containers
from ubss_core.files.container import open_container
from ubss_core.files.pcm import at_full_scale

LOSSY_SLACK_SECONDS = 0.1  # lossy codecs pad or trim a frame or two
CLOCK_DRIFT = 0.001  # a recorder that stamps times by another clock than the sound card's is off by less
UNSTATED_VALUES = 1 << 26  # a quarter of a gigabyte: the most that is kept of a sound of unknown length
# The 128-byte tag that closes one MP3, with another after it; or the tag that opens one.
MP3_JOIN = re.compile(rb"TAG.{125}(?=ID3|\xff)|(?=ID3)", re.DOTALL)
# FFmpeg sorts these codecs' channels by loudspeaker. A matrix's rows follow the order in the file.
VORBIS_ORDER = ("FL", "FC", "FR", "SL", "SR", "BL", "BR", "BC", "LFE")


@dataclass(frozen=True)
class Header:
    format: str
    codec: str
    n_channels: int
    sample_rate: int
    stated_seconds: float | None

    @property
    def stated_values(self) -> int:
        """Samples over all channels, or 0 if it states no length."""
        return round((self.stated_seconds or 0) * self.sample_rate) * self.n_channels

    @property
    def is_ogg_vorbis(self) -> bool:
        return (self.format, self.codec) == ("ogg", "vorbis")


def read_header(file: IO[bytes], name: str) -> Header:
    """What a file says of itself, which must be within the limits."""
    unreadable = f"{name} is damaged, or not audio. Copy or export it again, for example as WAV."
    with _refusing(unreadable), open_container(file) as container:
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise InputError(f"{name} has no sound in it. Use an audio file, or a video with sound.")
        codec = stream.codec_context
        if codec is None or not codec.sample_rate or not codec.layout.nb_channels:
            raise InputError(unreadable)
        rate, n_channels = codec.sample_rate, codec.layout.nb_channels
        stated = containers.stated_seconds(file, container, stream)
        header = Header(container.format.name, codec.name, n_channels, rate, stated)
    _check_limits(header.stated_seconds or 0, n_channels, rate, name)
    return header


def decode(file: IO[bytes], name: str, max_values: int | None = None) -> tuple[Array, int]:
    """Float32 samples (channels, n), and their rate. `max_values` is as for `limits.check_length`."""
    header = read_header(file, name)
    stated = header.stated_seconds or 0
    limits.check_length(stated, header.n_channels, header.sample_rate, name, max_values)
    # A few kilobytes can hold gigabytes of silence. So a sound that runs far past its stated length is only
    # measured at first, and decoded again once it is known to be within the limits.
    most = UNSTATED_VALUES + header.stated_values
    sound = _gathered(_whole_sound(file, header, name, max_values), header.codec, most)
    sound = sound or _gathered(_whole_sound(file, header, name, max_values), header.codec, math.inf)
    assert sound
    samples, rate = sound
    if header.is_ogg_vorbis and stated and samples.shape[1] / rate < stated + LOSSY_SLACK_SECONDS:
        samples = samples[:, : round(stated * rate)]
    return samples, rate


def _check_limits(seconds: float, n_channels: int, rate: int, name: str) -> None:
    limits.check_extent(max(round(seconds * rate), 1), rate, name)
    limits.check_channels(max(n_channels, limits.MIN_CHANNELS), name)  # a source may be mono


def _gathered(frames: Iterator[av.AudioFrame], codec: str, most_values: float) -> tuple[Array, int] | None:
    """The frames' samples (channels, n) and their rate, or None if there are more than `most_values`."""
    decoded = bytearray()  # it grows in place, where joining a list of arrays would need twice the memory
    n_values = 0
    for frame in frames:
        n_values += frame.samples * frame.layout.nb_channels
        if n_values <= most_values:
            decoded += _samples(frame, codec).tobytes()
    if n_values > most_values:
        return None
    return np.frombuffer(decoded, np.float32).reshape(-1, frame.layout.nb_channels).T, frame.sample_rate


def _whole_sound(
    file: IO[bytes], header: Header, name: str, max_values: int | None
) -> Iterator[av.AudioFrame]:
    """Its frames. It raises as soon as they pass a limit, and after the last if any are missing."""
    damaged = f"{name} is truncated or damaged: part of its sound is missing. Copy or export it again."
    if containers.ends_early(file, header.format):
        raise InputError(damaged)
    if header.format == "wav" and containers.wav_has_a_sequel(file):
        raise InputError(f"{name} is several WAV files end to end. Join them in an audio editor instead.")

    n_samples, rate, n_channels = 0, 0, 0
    skipped_seconds, expected_time = 0.0, None
    frames = _frames(file, header)
    with _refusing(damaged), closing(frames):
        for frame in frames:
            if not n_samples:  # the frames decide, whatever the header said
                rate, n_channels = frame.sample_rate, frame.layout.nb_channels
                _check_limits(0, n_channels, rate, name)
            if (frame.sample_rate, frame.layout.nb_channels) != (rate, n_channels):
                raise InputError(
                    f"{name} changes its sample rate or its number of channels after "
                    f"{n_samples / rate:.1f} s. Export it again as one recording."
                )
            n_samples += frame.samples
            limits.check_length(n_samples / rate, n_channels, rate, name, max_values)
            if frame.time is not None:
                jump = 0 if expected_time is None else frame.time - expected_time
                if jump > -LOSSY_SLACK_SECONDS:  # further back, a second recording starts its own clock
                    skipped_seconds += jump
                expected_time = frame.time + frame.samples / rate
            yield frame

    seconds = n_samples / rate if n_samples else 0
    missing_seconds = max(skipped_seconds, (header.stated_seconds or 0) - seconds)
    if missing_seconds > _slack_seconds(header, seconds):
        raise InputError(damaged)
    limits.check_extent(n_samples, rate or None, name)


def _slack_seconds(header: Header, seconds: float) -> float:
    """How much shorter than it claims a whole file may be."""
    if header.format in (containers.MP4, containers.MATROSKA):
        return LOSSY_SLACK_SECONDS + CLOCK_DRIFT * seconds
    if header.codec.startswith(("pcm", "flac")):
        return 0.5 / limits.MAX_RATE  # less than a sample
    return LOSSY_SLACK_SECONDS


def _frames(file: IO[bytes], header: Header) -> Generator[av.AudioFrame]:
    if header.format == "mp3":
        yield from _mp3_frames(file)
    elif header.format == "flac":
        # Given files end to end, FFmpeg would drop or repeat frames of the short ones.
        for start, end in pairwise([0, *containers.flac_joins(file), None]):
            yield from _part_frames(file, header, end, skip_initial_bytes=str(start))
    elif header.format == "wav" and containers.wav_sound_end(file) is None:
        yield from _part_frames(file, header, None, ignore_length="1")
    else:
        yield from _part_frames(file, header, None)


def _part_frames(
    file: IO[bytes], header: Header, end: int | None, **opening: str
) -> Generator[av.AudioFrame]:
    with open_container(file, end, **opening) as container:
        stream = container.streams.best("audio")
        assert isinstance(stream, av.AudioStream)
        options: dict[str, Any] = {"err_detect": "crccheck+explode"}  # a wrong checksum is an error
        if header.is_ogg_vorbis:  # FFmpeg trims a short one's padding wrongly, so `decode` does it
            options["flags2"] = "+skip_manual"
        stream.codec_context.options = options
        for packet in container.demux(stream):
            if packet.is_corrupt and header.format in ("w64", "caf"):  # their only sign of an early end
                raise EOFError
            for frame in packet.decode():
                if not (header.is_ogg_vorbis and (frame.pts or 0) < 0):  # padding, before time 0
                    yield frame


def _mp3_frames(file: IO[bytes]) -> Generator[av.AudioFrame]:
    """MP3 files can be joined end to end, tags and all, so each part is opened in its turn."""
    start: int | None = 0
    failure = None
    while start is not None:
        with open_container(file, skip_initial_bytes=str(start)) as container:
            start = None
            for packet in container.demux(audio=0):
                if packet.pos and (join := MP3_JOIN.match(bytes(packet))):
                    start = packet.pos + join.end()
                    break
                try:
                    frames = packet.decode()
                except av.InvalidDataError as error:  # other kinds of tag may follow the last frame
                    failure, frames = error, []
                if frames and failure:
                    raise failure
                yield from frames


def _samples(frame: av.AudioFrame, codec: str) -> Array:
    """Float32 (n, channels)."""
    if frame.format.name == "s64":  # PyAV has no conversion for it
        plane: Any = frame.planes[0]  # a buffer, though PyAV's types don't say so
        values: Array = np.frombuffer(plane, np.int64, frame.samples * frame.layout.nb_channels)
    else:
        values = frame.to_ndarray()
    samples = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if codec in ("vorbis", "opus") and samples.shape[1] > 2:
        speakers = [channel.name for channel in frame.layout.channels]
        if set(speakers) <= set(VORBIS_ORDER):
            samples = samples[:, [speakers.index(speaker) for speaker in VORBIS_ORDER if speaker in speakers]]
    return at_full_scale(samples)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, EOFError) as error:
        raise InputError(message) from error

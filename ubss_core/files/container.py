"""Opening a media file with FFmpeg (through PyAV), and what the file says about its own extent."""

import os
import re
from types import SimpleNamespace
from typing import IO, Literal

import av
from av.container import InputContainer

MP4, MATROSKA = "mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm"  # FFmpeg's names
# FFmpeg's duration for these is the file's own. For others it may be a guess from the size, often wrong.
STATE_THEIR_LENGTH = ("wav", "w64", "aiff", "caf", "au", "flac", "ogg", MP4)
OPEN_ENDED_BYTES = 0x7FFF_0000  # a WAV that was written to a pipe claims at least this many, or none
LONGEST_OGG_PAGE, LONGEST_MP3_FRAME = 65_307, 1_441  # bytes
MP3_FRAME_COUNT = re.compile(
    rb"\0{7}(?:(?:Xing|Info)\0\0\0[\1\3\5\7\11\13\15\17]|VBRI.{10})(.{4})", re.DOTALL
)
MP3_PADDING_FRAMES = 4  # the most that an encoder adds around the sound
FLAC_START = re.compile(rb"fLaC[\0\x80]\0\0\x22")  # its mark, and the heading of its 34 bytes of STREAMINFO
FLAC_START_BYTES, SEARCHED_BYTES = 8, 1 << 20


def open_container(file: IO[bytes], end: int | None = None, **options: str) -> InputContainer:
    """FFmpeg is given the bytes alone: no name to guess a format from, and no way to open anything else.

    end: the byte at which it is told that the file ends.
    """

    def read(size: int) -> bytes:
        return file.read(size if end is None else max(min(size, end - file.tell()), 0))

    file.seek(0)
    nameless = SimpleNamespace(read=read, seek=file.seek, tell=file.tell)
    options["protocol_whitelist"] = "none"  # or a playlist would open the files and addresses that it lists
    return av.open(nameless, "r", container_options=options)


def stated_seconds(file: IO[bytes], container: InputContainer, stream: av.AudioStream) -> float | None:
    """The length that the file claims for its sound, or None if it claims none."""
    if container.format.name == "mp3":
        return _mp3_seconds(file, container, stream)
    if container.format.name == MATROSKA:
        return _matroska_seconds(container, stream)
    if container.format.name in STATE_THEIR_LENGTH and stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return None


def ends_early(file: IO[bytes], kind: str) -> bool:
    """For WAV and Ogg, whose length FFmpeg takes to be that of whatever is left."""
    size = file.seek(0, os.SEEK_END)
    if kind == "wav":
        return (wav_sound_end(file) or 0) > size
    if kind == "ogg":
        file.seek(max(size - LONGEST_OGG_PAGE, 0))
        tail = file.read()
        return not _is_last_ogg_page(tail[tail.rfind(b"OggS\0") :])
    return False


def wav_sound_end(file: IO[bytes]) -> int | None:
    """The byte at which a WAV says that its samples end, or None if it was left open."""
    file.seek(0)
    order: Literal["big", "little"] = "big" if file.read(12).startswith(b"RIFX") else "little"
    long_size = None  # RF64 keeps the size of the samples in a chunk of its own
    while name := file.read(4):
        size, start = int.from_bytes(file.read(4), order), file.tell()
        if name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], order)
        if name == b"data":
            if long_size:
                return start + long_size
            return start + size if 0 < size < OPEN_ENDED_BYTES else None
        file.seek(start + size + size % 2)  # chunks start on even bytes
    return None


def wav_has_a_sequel(file: IO[bytes]) -> bool:
    """Whether a second WAV starts where the first one's header says that it ends."""
    file.seek(4)
    file.seek(int.from_bytes(file.read(4), "little"), os.SEEK_CUR)
    return file.read(4) == b"RIFF"


def flac_joins(file: IO[bytes]) -> list[int]:
    """The bytes at which a second FLAC file starts, and a third, and so on."""
    starts = []
    for offset in range(0, file.seek(0, os.SEEK_END), SEARCHED_BYTES):
        file.seek(offset)
        searched = file.read(SEARCHED_BYTES + FLAC_START_BYTES - 1)
        starts += [offset + match.start() for match in FLAC_START.finditer(searched)]
    return starts[1:]


def _is_last_ogg_page(page: bytes) -> bool:
    """Marked as the last, and whole (RFC 3533, section 6)."""
    flags_at, last_page_flag, header_bytes = 5, 0x04, 27
    if len(page) < header_bytes or not page[flags_at] & last_page_flag:
        return False
    n_segments = page[header_bytes - 1]
    segment_sizes = page[header_bytes : header_bytes + n_segments]
    return len(page) >= header_bytes + n_segments + sum(segment_sizes)


def _mp3_seconds(file: IO[bytes], container: InputContainer, stream: av.AudioStream) -> float | None:
    """An encoder may put the count of frames in a silent frame just before the first."""
    first_frame_at = next(container.demux(stream)).pos or 0
    start = file.seek(max(first_frame_at - LONGEST_MP3_FRAME, 0))
    if not (count := MP3_FRAME_COUNT.search(file.read(first_frame_at - start))):
        return None
    codec = stream.codec_context
    return max(int.from_bytes(count[1], "big") - MP3_PADDING_FRAMES, 0) * codec.frame_size / codec.sample_rate


def _matroska_seconds(container: InputContainer, stream: av.AudioStream) -> float | None:
    """Matroska gives the time at which a track ends, or only that of the whole file."""
    if end := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        hours, minutes, seconds = map(float, end.groups())
        seconds += 3600 * hours + 60 * minutes
    elif container.duration and len(container.streams) == 1:
        seconds = container.duration / av.time_base
    else:
        return None
    return seconds - float((stream.start_time or 0) * (stream.time_base or 0))

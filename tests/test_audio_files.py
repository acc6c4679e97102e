import io
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core import InputError, files
from ubss_core.base import limits

RATE = 16_000
VOICES = ubss.load_sources(["speech/male_italian", "speech/female_french"], 3).astype(np.float32)


def by_libsndfile(kind, subtype=None, signals=VOICES, rate=RATE):
    file = io.BytesIO()
    soundfile.write(file, signals.T, rate, subtype, format=kind)
    return file.getvalue()


def by_ffmpeg(kind, codec, *, piped=False, rate=RATE, video_seconds=0, **options):
    """A pipe can't be wound back, so the length never reaches the header."""
    file = io.BytesIO()
    with av.open(SimpleNamespace(write=file.write) if piped else file, "w", kind, options=options) as media:
        sound = codec and media.add_stream(codec, rate=rate, layout="stereo")
        if video_seconds:
            video = media.add_stream("mpeg4", rate=1)
            for _ in range(video_seconds):
                media.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")))
            media.mux(video.encode(None))
        if sound:
            frame = av.AudioFrame.from_ndarray(VOICES, "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, 0
            media.mux(sound.encode(frame) + sound.encode(None))
    return file.getvalue()


def read(content):
    return files.read_audio(io.BytesIO(content))


def id3(body):
    """An opening MP3 tag with one picture in it."""
    picture = b"APIC" + len(body).to_bytes(4, "big") + b"\0\0" + body
    return b"ID3\3\0\0" + bytes(len(picture) >> shift & 127 for shift in (21, 14, 7, 0)) + picture


CLOSING_TAG = b"TAG" + b"x" * 125
WHOLE = {
    **{kind: by_libsndfile("wav", kind) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE")},
    **{kind: by_libsndfile(kind) for kind in ("flac", "mp3", "ogg", "aiff", "rf64", "w64", "caf", "au")},
    "64-bit integers": by_ffmpeg("wav", "pcm_s64le"),
    "opus": by_libsndfile("ogg", "OPUS"),
    "m4a": by_ffmpeg("ipod", "aac"),
    "webm": by_ffmpeg("webm", "libopus", rate=48_000),
    "a longer video": by_ffmpeg("mp4", "aac", video_seconds=5),
    "a longer Matroska video": by_ffmpeg("matroska", "flac", video_seconds=5),
    "piped flac": by_ffmpeg("flac", "flac", piped=True),
}
OPEN_ENDED = {
    "wav": by_ffmpeg("wav", "pcm_s16le", piped=True),
    "rf64": by_ffmpeg("wav", "pcm_s16le", piped=True, rf64="always"),
    "webm": by_ffmpeg("webm", "libopus", piped=True, rate=48_000),
}


@pytest.mark.parametrize(
    "content",
    [*WHOLE.values(), *OPEN_ENDED.values()],
    ids=[*WHOLE, *(f"piped {kind}" for kind in OPEN_ENDED)],
)
def test_every_format_reads_whole_and_at_its_level(content):
    samples, rate = read(content)
    assert samples.dtype == np.float32 and samples.shape == (2, 3 * rate)
    assert ubss.sir(VOICES, samples[:, :: rate // RATE]) > 8


@pytest.mark.parametrize("kind", WHOLE)
def test_a_file_cut_short_is_refused(kind):
    with pytest.raises(InputError, match="damaged"):
        read(WHOLE[kind][: len(WHOLE[kind]) * 2 // 3])


@pytest.mark.parametrize("kind", ["flac", "piped flac", "mp3", "ogg", "opus", "m4a", "webm"])
def test_a_file_with_a_hole_is_refused(kind):
    content, middle = bytearray(WHOLE[kind]), len(WHOLE[kind]) // 2
    content[middle : middle + 2000] = bytes(2000)
    with pytest.raises(InputError, match="damaged"):
        read(content)


@given(st.sampled_from([kind for kind in WHOLE if kind != "piped flac"]), st.floats(0, 1))
def test_no_cut_passes_for_a_shorter_recording(kind, share):
    try:
        samples, rate = read(WHOLE[kind][: int(share * len(WHOLE[kind]))])
    except InputError:
        return
    assert samples.shape[1] / rate > 2.8


def test_a_variable_rate_mp3_with_no_length_reads_whole():
    content = WHOLE["mp3"]
    headless = content[content.index(content[:2], 100) :]  # from the second frame on
    assert b"Xing" in content and b"Xing" not in headless
    assert 3 <= read(headless)[0].shape[1] / RATE < 3.15


@pytest.mark.parametrize(
    "part",
    [
        *(WHOLE[kind] for kind in ("mp3", "ogg", "opus", "flac")),
        by_ffmpeg("mp3", "libmp3lame"),
        WHOLE["mp3"] + CLOSING_TAG,
        id3(np.random.default_rng(0).bytes(1_500_000)) + WHOLE["mp3"] + CLOSING_TAG,
    ],
    ids=["mp3", "ogg", "opus", "flac", "opening tag", "closing tag", "cover picture"],
)
def test_joined_files_give_every_part(part):
    samples, rate = read(part * 3)
    assert 9 <= samples.shape[1] / rate < 9.4


@given(st.lists(st.integers(1, 20_000), min_size=2, max_size=8), st.sampled_from([0, 1]))
def test_joined_flac_files_of_any_length_give_every_sample(lengths, gain):
    parts = [gain * VOICES[:, :length] for length in lengths]
    samples = read(b"".join(by_libsndfile("flac", signals=part) for part in parts))[0]
    np.testing.assert_allclose(samples, np.hstack(parts), atol=1e-4)


def test_joined_files_that_make_no_one_recording_are_refused():
    with pytest.raises(InputError, match="changes its sample rate"):
        read(id3(b"") + WHOLE["mp3"] + id3(b"") + by_libsndfile("mp3", rate=32_000))
    with pytest.raises(InputError, match="end to end"):
        read(WHOLE["PCM_16"] * 2)


def test_tags_are_not_sound():
    wav = WHOLE["PCM_16"]
    title = b"LIST\x10\0\0\0INFOINAM\4\0\0\0\xe9t\xe9\0"  # in Latin-1
    for content in wav + CLOSING_TAG, wav[:36] + title + wav[36:]:
        assert read(content)[0].shape == VOICES.shape
    assert 3 <= read(WHOLE["mp3"] + b"APETAGEX" + bytes(300))[0].shape[1] / RATE < 3.1


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg"])
@pytest.mark.parametrize("n_channels", range(1, 9))
def test_channels_keep_the_files_order_and_length(kind, n_channels):
    tones = 0.3 * np.sin(np.outer(0.02 + 0.004 * np.arange(n_channels), np.arange(RATE)))
    content = by_libsndfile(kind, signals=tones)
    np.testing.assert_allclose(
        read(content)[0], soundfile.read(io.BytesIO(content), always_2d=True)[0].T, 0, 1e-4
    )


def test_a_video_with_no_sound_is_refused():
    with pytest.raises(InputError, match="no sound"):
        read(by_ffmpeg("mp4", None, video_seconds=2))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(WHOLE["mp3"])
    (tmp_path / "list.m3u8").write_text(playlist)
    with av.open("list.m3u8") as followed:  # left to itself, FFmpeg does open it
        assert next(followed.decode(audio=0)).samples
    with pytest.raises(InputError, match="not audio"):
        files.read_audio("list.m3u8")


def test_a_file_past_the_limit_is_refused_from_its_header():
    content = bytearray(WHOLE["flac"])
    content[22:26] = (RATE * 3_600).to_bytes(4, "big")  # the length in STREAMINFO: an hour
    with pytest.raises(InputError, match=r"60\.0 minutes; the limit is 20"):
        read(content)


def test_decoding_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MINUTES", 0.1)
    file = io.BytesIO(WHOLE["mp3"] * 100)
    with pytest.raises(InputError, match="too long"):
        files.read_audio(file)
    assert file.tell() < len(file.getvalue()) / 4


def test_a_long_sound_that_states_no_length_is_measured_and_then_read_whole(monkeypatch):
    at_once = read(WHOLE["flac"] * 3)[0]
    monkeypatch.setattr("ubss_core.files.decoding.UNSTATED_VALUES", RATE)
    np.testing.assert_array_equal(read(WHOLE["flac"] * 3)[0], at_once)


@settings(max_examples=150)
@given(st.sampled_from(list(WHOLE)), st.integers(0, 120), st.binary(min_size=1, max_size=4))
def test_any_header_gives_sound_within_the_limits_or_a_reason(kind, start, slip):
    try:
        samples, rate = read(WHOLE[kind][:start] + slip + WHOLE[kind][start + len(slip) :])
    except InputError:
        return
    assert 1 <= len(samples) <= 8 and 8000 <= rate <= 96_000 and np.isfinite(samples).all()


def written(signals, rate=8_000):
    files.write_wav(file := io.BytesIO(), signals, rate)
    return files.read_audio(file)[0].tolist()


def test_peaks_above_one_are_kept():
    assert written([0.5, -30, 7], 8e3) == [[0.5, -30, 7]]


@pytest.mark.parametrize(
    "pcm", [np.int16([-32768, 0, 16384]), np.int32([-(2**31), 0, 2**30]), np.uint8([0, 128, 192])]
)
def test_integers_are_written_at_full_scale(pcm):
    assert written(pcm) == [[-1, 0, 0.5]]


def test_sources_in_the_units_of_integers_are_not_written(tmp_path):
    sources = ubss.separate((VOICES * 32767).astype(np.int16), RATE, mixing=np.eye(2), method="pinv").sources
    with pytest.raises(InputError, match="divide them by 32768"):
        files.write_wav(tmp_path / "loud.wav", sources[0], RATE)
    assert not list(tmp_path.iterdir())
    np.testing.assert_allclose(written(sources / 32768), VOICES, atol=1e-4)

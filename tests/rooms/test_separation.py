"""Recordings made with microphones, from the choice of the model to the images."""

import numpy as np
import pytest
from scipy.signal import oaconvolve

import ubss_core as ubss
from tests.rooms.making import RATE, images, room, sdr, true_delays
from ubss_core import files
from ubss_core.files.audio import resampled
from ubss_core.scenes.sources import SETS
from ubss_core.separators import room_net, running
from ubss_core.signals.shifting import delayed

PANS = np.array([[0.95, 0.7, 0.3], [0.3, 0.7, 0.95]])
TWO = (-40, 30)


def test_a_room_is_recognised_counted_and_separated_with_no_options():
    truth, done = images(), []
    result = ubss.separate(truth.sum(axis=0), RATE, progress=done.append)
    assert (result.method, result.estimate.method, result.spatial.kind) == (
        "room-net",
        "onset-delays",
        "full-rank",
    )
    assert result.separated and not result.warnings and done == sorted(done) and done[-1] == 1
    assert ubss.sdr_of_images(truth, result.images).min() > 12
    assert all(
        ubss.sir(true, found) > 12 for true, found in zip(truth, result.images, strict=True)
    )  # left to right
    assert np.abs(result.residual).max() < 1e-3 and result.sources.shape == (3, truth.shape[2])
    np.testing.assert_allclose(result.remix([1, 0, 1]), truth.sum(axis=0) - result.images[1], atol=1e-12)
    assert room_net.WEIGHTS.stat().st_size < 5_000_000


@pytest.mark.parametrize(
    ("degrees", "layout"),
    [
        ((-50, 5, 45), {"spacing": 0.05}),
        ((-30, 0, 25), {"spacing": 2}),
        ((-100, -20, 60, 150), {"n_channels": 3, "spacing": 0.16}),
        ((-100, 0, 90), {"n_channels": 8, "spacing": 0.2}),
    ],
)
def test_delays_are_found_and_counted_for_any_array(degrees, layout):
    found = ubss.estimate_mixing(images(degrees, 8, **layout).sum(axis=0), RATE).mixing
    truth = true_delays(room(degrees, **layout))
    np.testing.assert_allclose(found.delays, truth[:, np.argsort(-truth[-1])], atol=1.5e-5, rtol=0.02)


def test_microphones_two_centimetres_apart():
    truth = images(TWO, spacing=0.02)
    assert sdr(truth, ubss.separate(truth.sum(axis=0), RATE, 2)) > 10


def test_a_miswired_microphone_changes_only_the_gains_signs():
    plain, flipped = (
        ubss.estimate_mixing(images().sum(axis=0) * [[1], [sign]], RATE).mixing for sign in (1, -1)
    )
    np.testing.assert_allclose(flipped.delays, plain.delays, atol=1e-9)
    np.testing.assert_allclose(
        flipped.gains[1] / flipped.gains[0], -plain.gains[1] / plain.gains[0], rtol=1e-4
    )


def test_crossed_microphones_are_told_apart_by_level():
    rng, taps = np.random.default_rng(0), RATE // 5
    responses = rng.standard_normal((3, 2, taps)) * np.geomspace(0.015, 1.5e-5, taps)  # echoes from all sides
    responses[..., 0] = PANS.T
    truth = oaconvolve(ubss.load_sources(SETS["speech"][:3], 4)[:, None], responses, axes=2)
    result = ubss.separate(truth.sum(axis=0), RATE, 3)
    assert result.method == "room-net" and sdr(truth, result) > 10


def test_each_method_beats_the_one_before():
    truth = images()
    mask, cacgmm, oracle_mask, oracle = (
        sdr(truth, ubss.separate(truth.sum(axis=0), RATE, 3, method=method, references=truth))
        for method in ("mask", "cacgmm", "oracle-mask", "oracle-wiener")
    )
    even = ubss.sdr_of_images(truth, [truth.mean(axis=0)] * 3).mean()
    assert even < mask < cacgmm - 2 and cacgmm < oracle_mask < oracle - 2


@pytest.mark.parametrize(
    ("method", "least"), [("ggd-mmse", 7), ("l1", 8), ("mask", 6), ("duet", 6), ("pinv", 4)]
)
def test_the_papers_methods_carry_over_to_pure_delays(method, least):
    truth = images(reverberation=0)
    result = ubss.separate(truth.sum(axis=0), RATE, 3, method=method)
    assert result.spatial.kind == "delayed" and result.separated and sdr(truth, result) > least
    np.testing.assert_allclose(result.mixing.delays, true_delays(room()), atol=1e-5)
    np.testing.assert_allclose(result.images.sum(axis=0) + result.residual, truth.sum(axis=0), atol=1e-12)


@pytest.mark.parametrize("n_channels", [2, 3])
@pytest.mark.parametrize("method", ["auxiva", "ilrma"])
def test_a_microphone_for_each_voice(method, n_channels):
    truth, state = images(TWO, 8, n_channels=n_channels), np.random.get_state()[1].copy()  # noqa: NPY002
    assert sdr(truth, ubss.separate(truth.sum(axis=0), RATE, 2, method=method)) > 8
    np.testing.assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


@pytest.mark.parametrize("options", [{}, {"n_sources": 2}, {"method": "fastica"}])
@pytest.mark.parametrize("draw", ["laplace", "uniform"])
@pytest.mark.parametrize("seed", range(3))
def test_dense_samples_with_a_channel_each_are_separated_by_default(seed, draw, options):
    sources = getattr(np.random.default_rng(seed), draw)(size=(2, 20_000))
    sources -= sources.mean(axis=1, keepdims=True)
    assert (
        ubss.score(sources, ubss.separate(PANS[:, :2] @ sources, domain="time", **options).sources).sir > 30
    )


def test_sparse_samples_keep_their_exact_answer():
    sources = ubss.load_sources(["synthetic/sparse"] * 2, 0.5)
    assert ubss.score(sources, ubss.separate(PANS[:, :2] @ sources, domain="time").sources).sir > 60


def test_the_route_through_estimate_mixing_keeps_the_check():
    truth = images()
    mixtures = truth.sum(axis=0)
    first = ubss.separate(mixtures, RATE, mixing=ubss.estimate_mixing(mixtures, RATE).mixing, method="cacgmm")
    again = ubss.separate(mixtures, RATE, mixing=first.mixing, method="cacgmm")
    assert sdr(truth, first) > 6 and ubss.sir(first.sources, again.sources) > 8
    forced = ubss.estimate_mixing(mixtures, RATE, 3, method="local-pca")
    result = ubss.separate(mixtures, RATE, mixing=forced.mixing, method="l1")
    assert (
        "poorly separated" in forced.warnings[0]
        and result.warnings == forced.warnings
        and not result.separated
    )


@pytest.mark.parametrize("late", [0.4, 7, 4000])
def test_a_pan_pot_mix_out_of_step_is_aligned(late):
    sources = ubss.load_sources(SETS["speech"][:3], 4)
    truth = np.array(
        [delayed(np.outer(a, s), np.array([0, late]), len(s)) for a, s in zip(PANS.T, sources, strict=True)]
    )
    result = ubss.separate(truth.sum(axis=0), RATE, method="wiener-nmf")
    assert result.separated and result.offsets == pytest.approx((0, late / RATE), abs=2e-6)
    assert ubss.sdr_of_images(truth[..., :56_000], result.images[..., :56_000]).mean() > 12
    np.testing.assert_allclose(result.images.sum(axis=0) + result.residual, truth.sum(axis=0), atol=1e-12)
    assert bool(result.warnings) == (late > 100)


def test_two_phones_files_are_aligned(tmp_path):
    truth = images(seconds=8)
    first, second = truth.sum(axis=0)
    files.write_wav(tmp_path / "a.wav", first[: 7 * RATE], RATE)
    files.write_wav(tmp_path / "b.wav", second[20_000:], RATE)
    result = ubss.separate(*files.read_recording([tmp_path / "a.wav", tmp_path / "b.wav"]), method="cacgmm")
    common = np.s_[:, :1, 20_000 : 7 * RATE]
    assert len(result.sources) == 3 and ubss.sdr_of_images(truth[common], result.images[common]).mean() > 6
    assert "out of step" in result.warnings[-1]


def test_a_voice_keeps_its_output_through_a_pause_and_a_late_entry(monkeypatch):
    monkeypatch.setattr(running, "ROOM_BLOCK_SECONDS", 4)
    truth = images(seconds=12).copy()
    truth[0, :, 3 * RATE : 9 * RATE] = truth[2, :, : 8 * RATE] = 0
    found = ubss.separate(truth.sum(axis=0), RATE).images
    assert len(found) == 3
    for part in np.split(np.arange(12 * RATE), 6):
        errors = np.sum((found - truth)[..., part] ** 2, axis=(1, 2))
        assert errors.max() < 0.06 * np.sum(truth[..., part] ** 2)


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_other_rates_and_float32(rate):
    truth = np.array([resampled(image, RATE, rate) for image in images(TWO, 3)], np.float32)
    result = ubss.separate(truth.sum(axis=0), rate)
    assert result.images.dtype == np.float32 and sdr(truth, result) > 14


def test_sound_above_the_speech_band_is_separated():
    voices = resampled(ubss.load_sources(SETS["speech"][:2], 2), RATE, 48_000)
    truth = ubss.simulate(voices * (-1) ** np.arange(96_000), 48_000, room(TWO))  # 16 to 24 kHz
    direct = ubss.Delayed(np.ones((2, 2)), true_delays(room(TWO)))
    assert sdr(truth, ubss.separate(truth.sum(axis=0), 48_000, mixing=direct)) > 6


BRIEF = images(TWO, 1.5).sum(axis=0)
HISS = 1e-5 * np.random.default_rng(0).standard_normal(BRIEF.shape[1])
AWKWARD = {
    "dead channel": np.insert(BRIEF, 0, 0, axis=0),
    "repeated channel": BRIEF[[0, 1, 1]],
    "a channel upside down": BRIEF * [[-1], [1]],
    "very quiet": 1e-15 * BRIEF,
    "very loud, with an offset": 1e12 * (BRIEF + 0.3),
    "mostly digital silence": np.pad(BRIEF, [(0, 0), (30_000, 0)]),
    "hissing channel": np.vstack([HISS, BRIEF]),
}
ROOM_METHODS = ["room-net", "cacgmm", "duet", "auxiva", "ilrma", "ggd-mmse", "l1", "mask", "pinv"]


def options_for(method):
    open_to_both = "panned" in ubss.SEPARATORS[method].models
    return {"method": method} | ({"mixing_method": "onset-delays"} if open_to_both else {})


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("method", ROOM_METHODS)
def test_awkward_recordings_give_what_the_plain_one_does(method, case):
    mixtures = AWKWARD[case]
    result = ubss.separate(mixtures, RATE, 2, **options_for(method))
    np.testing.assert_allclose(
        result.images.sum(axis=0) + result.residual, mixtures, atol=1e-9 * np.abs(mixtures).max()
    )
    if method in ("room-net", "cacgmm"):
        found = result.images[:, -1:, -BRIEF.shape[1] :] * (
            BRIEF[1].std() / mixtures[-1, -BRIEF.shape[1] :].std()
        )
        assert ubss.sdr_of_images(images(TWO, 1.5)[:, 1:], found).mean() > 6


@pytest.mark.parametrize("length", [1, 300, 3000])
@pytest.mark.parametrize("method", ROOM_METHODS)
def test_a_very_short_recording_gives_a_result_or_a_reason(method, length):
    try:
        result = ubss.separate(BRIEF[:, 9000 : 9000 + length], RATE, 2, **options_for(method))
    except ubss.InputError as error:
        assert "too short" in str(error) or "channel for each source" in str(error)
    else:
        assert result.images.shape == (2, 2, length) and np.isfinite(result.images).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "room-net", "mixing": PANS}, "can't work with a panned model"),
        ({"method": "wiener-net", "mixing_method": "onset-delays"}, "can't work with a delayed model"),
        ({"method": "auxiva", "mixing": PANS}, "finds the mixing itself"),
        ({"method": "auxiva", "n_sources": 3}, "a channel for each source"),
        ({"method": "fastica", "n_sources": 3}, "a channel for each source"),
        ({"method": "cacgmm", "domain": "time"}, "only in the STFT"),
        ({"mixing": ubss.Delayed(np.ones((3, 2)), np.zeros((3, 2)))}, "for 3 channels"),
        ({"method": "oracle-mask", "references": BRIEF}, "needs the true images"),
        ({"method": "oracle-mask", "references": np.ones((2, 2, 50))}, "the mixtures' shape"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ubss.InputError, match=message):
        ubss.separate(BRIEF, RATE, **arguments)


@pytest.mark.parametrize(
    ("delays", "message"), [([[0, 0], [3, -2]], "not samples"), ([[0, 0], [0, np.nan]], "NaN")]
)
def test_bad_delays_are_named(delays, message):
    with pytest.raises(ubss.InputError, match=message):
        ubss.Delayed(np.ones((2, 2)), delays)


@pytest.mark.parametrize("method", ["mask", "duet", "ggd-mmse"])
def test_close_microphones_without_echoes_are_the_textbook_case(method):
    truth = images(seconds=3, spacing=0.025, reverberation=0)
    assert sdr(truth, ubss.separate(truth.sum(axis=0), RATE, 3, method=method)) > 5


def test_a_division_by_zero_in_the_determined_methods_is_a_refusal(monkeypatch):
    monkeypatch.setattr("pyroomacoustics.bss.auxiva", lambda points, **_: points / np.zeros(1))
    mixtures = np.random.default_rng(0).standard_normal((2, 32_000))
    with pytest.raises(ubss.InputError, match="too short or too even"):
        ubss.separate(mixtures, 16_000, 2, method="auxiva", inspect=False)

"""Whether a recording fits instantaneous mixing, on simulated microphones and rooms."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

import ubss_core as ubss
from ubss_core.files.audio import resampled
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.scenes.sources import SETS
from ubss_core.signals.shifting import delayed

RATE = 16_000
PANS = np.abs(table_1(6)[:, 1:3])


def voices():
    return ubss.load_sources(SETS["speech"][:2])


@pytest.mark.parametrize("group", SETS)
@pytest.mark.parametrize(("seconds", "snr_db"), [(1, None), (8, None), (8, 5), (30, None)])
def test_no_false_alarm(group, seconds, snr_db):
    sources = ubss.load_sources(SETS[group][:4], seconds)
    for matrix in (EQ_29, table_1(4)):
        fit = check_fit(ubss.mix(sources, matrix, snr_db=snr_db) + 0.1, RATE)
        assert fit.fits and fit.kind == "instantaneous"


@pytest.mark.parametrize("group", SETS)
@pytest.mark.parametrize("loop_seconds", [0.5, 2, 8])
def test_a_long_loop_raises_no_false_alarm(group, loop_seconds):
    loop = table_1(4) @ ubss.load_sources(SETS[group][:4], loop_seconds)
    assert check_fit(np.tile(np.float32(loop), int(240 / loop_seconds)), RATE).fits


def test_a_delay_is_caught_in_a_long_loop():
    assert not check_fit(np.tile([PANS[0] @ voices(), np.roll(PANS[1] @ voices(), 3)], 30), RATE).fits


@pytest.mark.parametrize("delays", [(1, 1), (1, -1), (0, 1), (16, -16)])
def test_a_delay_is_caught_and_measured(delays):
    late = [np.roll(source, delay) for source, delay in zip(voices(), delays, strict=True)]
    fit = check_fit(np.array([PANS[0] @ voices(), PANS[1] @ late]) * 1e-9, RATE)
    assert not fit.fits and fit.kind == "spaced" and "spaced microphones" in fit.message
    assert fit.delay_ms == pytest.approx(1000 * delays[1 - (delays[1] < 0)] / RATE, abs=0.06)


@pytest.mark.parametrize("reverberation_db", [-12, 0])
def test_a_room_is_caught_even_with_coincident_microphones(reverberation_db):
    rng, taps = np.random.default_rng(0), RATE // 4
    # Each reflection reaches two crossed cardioids at once, from a random direction.
    gains = 1 + np.cos(rng.uniform(0, 2 * np.pi, (2, taps)) - np.array([0, np.pi / 2])[:, None, None])
    responses = gains * rng.standard_normal((2, taps)) * np.geomspace(1, 1e-3, taps)
    responses *= 10 ** (reverberation_db / 20) / np.linalg.norm(responses, axis=(0, 2), keepdims=True)
    responses[..., 0] = PANS
    fit = check_fit(fftconvolve(responses, voices()[None], axes=2).sum(axis=1), RATE)
    assert not fit.fits and fit.kind == "wide" and fit.phase_lead > fit.limit


def test_mono_is_caught_however_it_is_panned_or_dithered():
    fit = check_fit(ubss.mix(voices()[:1], [[1], [0.4]], snr_db=70), RATE)
    assert not fit.fits and fit.kind == "mono"


@pytest.mark.parametrize("length", [2, 500, 6399, 6400, 7000])
def test_short_recordings_are_not_blamed(length):
    assert check_fit(np.random.default_rng(0).standard_normal((2, length + 1)), RATE).fits


def spaced_pair():
    return np.array([PANS[0] @ voices(), PANS[1] @ [np.roll(voices()[0], 4), np.roll(voices()[1], -3)]])


@pytest.mark.parametrize("hiss", [0, 1e-4])
@pytest.mark.parametrize("pause_seconds", [9, 60])
def test_silence_does_not_hide_spaced_microphones(pause_seconds, hiss):
    mixtures = np.pad(spaced_pair(), [(0, 0), (pause_seconds * RATE, 0)])
    mixtures += hiss * np.random.default_rng(0).standard_normal(mixtures.shape)
    assert check_fit(mixtures, RATE).kind == "spaced"


@pytest.mark.parametrize("rate", [RATE, 44_100])
@pytest.mark.parametrize("seconds", [0.02, 0.25, -2])
def test_channels_out_of_step_are_caught_and_measured(seconds, rate):
    late = round(seconds * rate)
    mixtures = resampled(PANS @ voices(), RATE, rate)
    fit = check_fit(delayed(mixtures, np.array([0, late]), mixtures.shape[1]), rate)
    assert fit.kind == "out-of-step" and fit.offsets[1] - fit.offsets[0] == late


def test_unrelated_channels_and_a_doubled_part_are_not_out_of_step():
    first, second = voices()
    assert check_fit(voices(), RATE).kind == "instantaneous"
    assert check_fit([first + second, first + np.roll(second, 400)], RATE).kind != "out-of-step"


@pytest.mark.parametrize("group", SETS)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_tiny_skew_fits_and_a_larger_one_is_measured(group, sign):
    mixtures = (np.abs(table_1(6)[:, :3]) + 0.2) * [[1], [sign]] @ ubss.load_sources(SETS[group][:3])
    tiny, larger = (delayed(mixtures, np.array([0, skew]), mixtures.shape[1]) for skew in (0.05, 0.6))
    assert check_fit(tiny, RATE).fits
    assert check_fit(larger, RATE).offsets == pytest.approx((0, 0.6), abs=0.03)

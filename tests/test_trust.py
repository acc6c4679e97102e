"""What a result says of itself: its expected SDR, its warnings, and the causes of its loss."""

import numpy as np
import pytest
from scipy.signal import oaconvolve

import ubss_core as ubss
from tests.rooms import making
from tools.training.coding import through_mp3
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.scene import add_noise
from ubss_core.scenes.sources import SETS

RATE = 16_000


def panned(*degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def scene(matrix, snr_db=None, seconds=3, group="speech"):
    sources = ubss.load_sources(SETS[group][: matrix.shape[1]], seconds)
    return ubss.mix(sources, matrix, snr_db=snr_db), matrix.T[:, :, None] * sources[:, None]


def in_room():
    images = making.images(seconds=3)
    return images.sum(axis=0), images


def wide_song():
    """Two parts near the centre, under a stereo reverb."""
    _, dry = scene(panned(41, 50), seconds=4, group="instruments")
    tails = np.random.default_rng(0).standard_normal((2, 2, RATE)) * 1e-3 ** (np.arange(RATE) / RATE)
    images = dry + oaconvolve(dry, 0.5 * tails / np.linalg.norm(tails[0, 0]), axes=2)[..., : dry.shape[2]]
    return images.sum(axis=0), images


def sdr(images, result):
    return ubss.sdr_of_images(images, result.images).mean()


def test_the_expected_sdr_follows_the_true_one():
    scenes = [scene(EQ_29), scene(panned(15, 45, 75), 5), scene(panned(10, 25, 40, 55, 70)), in_room()]
    misses = []
    for mixtures, images in scenes:
        result = ubss.separate(mixtures, RATE, len(images))
        misses += list(ubss.sdr_of_images(result.images, images) - result.expected_sdr)
    assert np.abs(misses).mean() < 3


def test_the_expected_sdr_ignores_the_level_and_is_nan_without_a_network():
    mixtures, _ = scene(panned(15, 45, 75), seconds=2)
    loud, quiet = (ubss.separate(gain * mixtures, RATE, 3).expected_sdr for gain in (1e6, 1e-12))
    assert loud == pytest.approx(quiet, abs=0.1)
    assert np.isnan(ubss.separate(mixtures, RATE, 3, method="l1").expected_sdr).all()


def test_an_output_that_holds_no_source_is_named():
    mixtures, _ = scene(panned(15, 75), 30)
    result = ubss.separate(mixtures, RATE, mixing=panned(15, 45, 75))
    assert result.warnings == (
        "Source 2 is expected to be no better than an even split of the recording, or silence.",
    )


@pytest.mark.parametrize(
    "inspected", [np.s_[:], np.s_[RATE : 3 * RATE]], ids=["whole", "too short to be seen wide"]
)
def test_a_wide_mix_never_gives_outputs_that_cancel(inspected):
    mixtures = wide_song()[0][:, inspected]
    result = ubss.separate(mixtures, RATE, 2)
    assert np.sum(result.images**2) < 1.1 * np.sum(mixtures**2)
    assert result.method == "room-net"
    assert (result.fit.kind == "wide") == any("Position can't separate" in each for each in result.warnings)
    assert isinstance(ubss.estimate_mixing(mixtures, RATE, 2).mixing, ubss.Delayed)


@pytest.mark.parametrize(("spacing", "reverberation"), [(0.02, 0), (0.03, 0), (0.02, 0.13), (0.05, 0.3)])
def test_close_microphones_are_not_taken_for_a_wide_mix(spacing, reverberation):
    mixtures = making.images(seconds=3, spacing=spacing, reverberation=reverberation).sum(axis=0)
    assert check_fit(mixtures, RATE).kind in ("spaced", "reverberant")


@pytest.mark.parametrize("seed", [0, 2])
def test_a_song_is_told_that_position_separates_it_only_in_part(seed):
    """Under a reverb with no direct sound, which leaves a lead as microphones would."""
    dry = ubss.load_sources(SETS["music"][seed : seed + 1], 6)
    hall = np.random.default_rng(seed).standard_normal((2, 2 * RATE)) * np.geomspace(1, 1e-3, 2 * RATE)
    song = oaconvolve(dry, hall, axes=1)[:, 2 * RATE : 6 * RATE]
    assert "Position can't separate" in ubss.estimate_mixing(song, RATE).warnings[0]


@pytest.mark.parametrize("snr_db", [0, 5, 10])
def test_noise_is_not_taken_for_width(snr_db):
    fit = check_fit(scene(panned(15, 45, 75), snr_db, seconds=4)[0], RATE)
    assert fit.kind == "instantaneous" and not fit.diffuse
    images = making.images(seconds=4, spacing=0.5, reverberation=0.3)
    assert check_fit(add_noise(images.sum(axis=0), snr_db, 0), RATE).kind != "wide"


def test_pure_tones_are_seen_to_be_panned():
    tones = np.sin(2 * np.pi * np.array([[440], [710]]) * np.arange(3 * RATE) / RATE)
    assert check_fit(panned(20, 70) @ tones, RATE).kind == "instantaneous"


def test_a_codec_lowers_the_expected_sdr():
    mixtures, images = scene(panned(15, 75))
    coded = ubss.separate(through_mp3(mixtures, RATE, 44_100, 64), RATE, 2)
    assert coded.expected_sdr.mean() == pytest.approx(sdr(images, coded), abs=5)
    assert coded.expected_sdr.mean() < ubss.separate(mixtures, RATE, 2).expected_sdr.mean() - 10


@pytest.mark.parametrize("estimator", ["local-pca", "ssd", "ratio-histogram", "direction-kmeans"])
def test_noise_alone_casts_no_doubt_on_a_good_matrix(estimator):
    matrix = panned(15, 45, 75)
    estimate = ubss.estimate_mixing(scene(matrix, 10, seconds=8)[0], RATE, 3, method=estimator)
    assert bool(estimate.warnings) <= (ubss.mixing_error(matrix, estimate.mixing) > 3e-4)


@pytest.mark.parametrize(
    ("snr_db", "asked", "cause", "change"),
    [
        (5, {}, "noise", "noise"),
        (None, {"n_sources": 2, "method": "wiener-nmf"}, "count", "count"),
        (None, {"mixing_method": "ssd", "epsilon": 0.3, "n_sources": 3}, "spatial model", "estimator"),
        (None, {"method": "pinv"}, "separator", "separator"),
    ],
)
def test_the_diagnosis_finds_what_was_broken(snr_db, asked, cause, change):
    mixtures, images = scene(panned(15, 45, 75), snr_db, seconds=2.5)
    found = ubss.diagnose(mixtures, RATE, images, **asked)
    assert max(found.losses, key=found.losses.get) == cause and found.change.kind == change
    assert found.sdr + sum(found.losses.values()) == pytest.approx(found.ceiling)
    assert found.baseline == pytest.approx(ubss.sdr_of_images(images, [mixtures / 3] * 3).mean())
    if change == "count":
        mended = ubss.separate(mixtures, RATE, **asked | found.change.arguments)
        assert sdr(images, mended) == pytest.approx(found.sdr + found.change.gain)


def test_a_matrix_in_a_room_is_the_spatial_models_fault():
    mixtures, images = in_room()
    found = ubss.diagnose(
        mixtures[:, : 2 * RATE], RATE, images[..., : 2 * RATE], method="ggd-map", n_sources=3
    )
    assert max(found.losses, key=found.losses.get) == "spatial model" and "room-net" in found.change.advice


def test_gaussian_sources_are_beyond_fastica_and_it_says_so():
    noise = np.random.default_rng(0).standard_normal((4, 4000))
    assert "Gaussian" in ubss.estimate_mixing(noise, domain="time", method="fastica").warnings[0]

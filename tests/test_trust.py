"""What a result says of itself: its expected SDR, its warnings, and the causes of its loss."""

import numpy as np
import pytest
from scipy.signal import oaconvolve

import ubss_core as ubss
from tests.rooms import making
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.matrices import EQ_29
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


def test_a_recording_too_short_to_tell_says_so():
    assert "too short to tell" in ubss.separate(scene(panned(15, 75), seconds=0.3)[0], RATE, 2).warnings[0]


@pytest.mark.parametrize(
    ("make", "asked", "words", "remedy"),
    [
        (in_room, {"method": "ggd-map", "n_sources": 3}, "With no method", {"n_sources": 3}),
        (wide_song, {"mixing": panned(41, 50), "inspect": False}, "Leave the method", {}),
        (
            lambda: scene(panned(20, 70)),
            {"n_sources": 4, "method": "l1"},
            "only 2",
            {"n_sources": 2, "method": "l1"},
        ),
        (
            lambda: scene(panned(0, 45, 90)),
            {"mixing_method": "ssd-ratio", "method": "l1"},
            "or ssd",
            {"mixing_method": "ssd", "method": "l1"},
        ),
        (
            lambda: scene(EQ_29, group="music"),
            {"mixing_method": "ssd", "epsilon": 0.03, "overlaps": False, "n_sources": 4, "method": "l1"},
            "local-pca",
            {"n_sources": 4, "method": "l1"},
        ),
        (
            lambda: scene(EQ_29, group="music"),
            {"mixing_method": "direction-kmeans", "n_sources": 4, "method": "l1"},
            "local-pca",
            {"n_sources": 4, "method": "l1"},
        ),
    ],
)
def test_a_warnings_remedy_helps(make, asked, words, remedy):
    mixtures, images = make()
    warned = ubss.separate(mixtures, RATE, **asked)
    assert words in " ".join(warned.warnings)
    assert sdr(images, ubss.separate(mixtures, RATE, **remedy)) > sdr(images, warned) + 0.5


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

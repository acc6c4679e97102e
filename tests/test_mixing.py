"""The matrix estimators, against the matrices that made the mixtures."""

import io

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.methods import giving_a_matrix
from ubss_core.mixing.points import Votes
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.signals import blocks
from ubss_core.signals.directions import angles, closest_pair, random_matrix, unit_columns

METHODS = ("local-pca", "ssd", "ssd-ratio", "ratio-histogram", "direction-kmeans")
RATE = 16_000


def panned(*degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def voices(count, seconds=8):
    return ubss.load_sources(SETS["speech"][:count], seconds)


def error(matrix, mixtures, rate=RATE, **options):
    found = ubss.estimate_mixing(mixtures, rate, **options).mixing
    assert found.shape == matrix.shape
    return ubss.mixing_error(matrix, found)


@pytest.mark.parametrize("group", ["speech", "instruments"])
def test_ssd_is_as_good_as_the_papers_example(group):
    estimate = ubss.estimate_mixing(EQ_29 @ ubss.load_sources(SETS[group])[:4], RATE, 4, method="ssd")
    assert ubss.mixing_error(EQ_29, estimate.mixing) < 2.2e-4 and not estimate.warnings


@pytest.mark.parametrize(
    ("method", "bound"), [("ssd-ratio", 1e-3), ("ratio-histogram", 1e-4), ("direction-kmeans", 5e-3)]
)
def test_the_published_estimators_find_the_matrix(speech, method, bound):
    assert error(EQ_29, speech.mixtures, n_sources=4, method=method) < bound


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"ssd-ratio"}))
def test_a_source_missing_from_the_first_channel_is_found(method):
    assert error(table_1(3), table_1(3) @ voices(3, 3), n_sources=3, method=method) < 1e-3


@pytest.mark.parametrize("group", SETS)
def test_local_pca_counts_and_finds_every_set(group):
    assert error(EQ_29, EQ_29 @ ubss.load_sources(SETS[group][:4])) < 2.2e-4


def test_local_pca_on_four_to_six_voices():
    matrices = [random_matrix(3, 4 + i % 3, np.random.default_rng(i), min_degrees=10) for i in range(9)]
    assert np.mean([error(matrix, matrix @ voices(matrix.shape[1])) for matrix in matrices]) < 1e-5


def coded(mixtures, rate, kind):
    file = io.BytesIO()
    soundfile.write(file, mixtures.T, rate, format=kind)
    file.seek(0)
    return soundfile.read(file)[0].T


def at_rate(mixtures, rate):
    return soxr.resample(mixtures.T, RATE, rate).T


HARDSHIPS = {
    "an offset": lambda a, s: (a @ s + [[0.3], [-0.1]], RATE),
    "noise": lambda a, s: (ubss.mix(s, a, snr_db=10), RATE),
    "a quiet source": lambda a, s: (a * [1, 0.1, 1] @ s, RATE),
    "a brief source": lambda a, s: (a @ (s * (np.arange(s.shape[1]) > [[0], [7 * RATE], [0]])), RATE),
    "few bits": lambda a, s: (coded(a @ s / 100, RATE, "WAV"), RATE),
    "MP3": lambda a, s: (coded(at_rate(a @ s, 44_100), 44_100, "MP3"), 44_100),
    "8 kHz": lambda a, s: (at_rate(a @ s, 8000), 8000),
    "empty upper bands": lambda a, s: (at_rate(a @ s, 96_000), 96_000),
}


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_local_pca_counts_close_stereo_sources_despite(hardship):
    matrix = panned(20, 54, 66)
    assert error(matrix, *HARDSHIPS[hardship](matrix, voices(3))) < 2.2e-4


@pytest.mark.parametrize(("n_channels", "n_sources"), [(2, 2), (3, 2), (4, 2), (4, 7), (8, 8)])
def test_local_pca_counts_in_any_shape(n_channels, n_sources):
    matrix = random_matrix(n_channels, n_sources, np.random.default_rng(0), min_degrees=15)
    assert error(matrix, ubss.mix(ubss.load_sources(CLIPS[2:][:n_sources]), matrix, snr_db=30)) < 2.2e-4


@pytest.mark.parametrize("method", ["ssd", "local-pca"])
def test_sources_that_are_sparse_in_time(method):
    mixtures = EQ_29 @ ubss.load_sources(["synthetic/sparse"] * 4, 0.1)
    assert error(EQ_29, mixtures, None, method=method, domain="time") < 1e-6


@pytest.mark.parametrize("domain", ["stft", "time"])
@pytest.mark.parametrize("method", [name for name in giving_a_matrix() if name != "fastica"])
def test_an_offset_changes_no_estimate(method, domain):
    sources = voices(3, 1) if domain == "stft" else ubss.load_sources(["synthetic/sparse"] * 3, 0.2)
    mixtures = panned(15, 45, 75) @ sources
    plain, raised = (
        ubss.estimate_mixing(signals, RATE, 3, method=method, domain=domain).mixing
        for signals in (mixtures, mixtures + np.array([[3], [-1]]))
    )
    assert ubss.mixing_error(plain, raised) < 1e-6


@pytest.mark.parametrize("method", METHODS)
def test_a_source_that_starts_in_the_last_block_is_found(method):
    matrix, sources = panned(15, 45, 70), voices(3, 70)
    sources[2, : -20 * RATE] = 0
    assert len(blocks.spans(sources.shape[1])) == 3
    assert error(matrix, matrix @ sources, n_sources=3, method=method) < 1e-3


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=4)
@given(order=st.permutations(range(3)), exponent=st.integers(-30, 30))
def test_level_and_channel_order_change_nothing(speech, method, order, exponent):
    order = [0, 1, 2] if method == "ssd-ratio" else order  # its first channel is special
    changed = speech.mixtures[order] * 10.0**exponent
    untouched = changed.copy()
    usual = ubss.estimate_mixing(speech.mixtures, RATE, 4, method=method).mixing
    assert error(usual[order], changed, n_sources=4, method=method) < 1e-6
    assert np.array_equal(changed, untouched)


@pytest.mark.parametrize("method", METHODS)
def test_a_count_that_is_too_high_gives_distinct_columns_and_a_warning(method):
    matrix = panned(15, 45, 80)
    first, again = (ubss.estimate_mixing(matrix @ voices(3, 3), RATE, 8, method=method) for _ in range(2))
    assert first.mixing.shape == (2, 8) and closest_pair(first.mixing)[2] > 0.4 and first.warnings
    assert angles(matrix, first.mixing).min(axis=1).max() < 2
    assert np.array_equal(first.mixing, again.mixing)


@pytest.mark.parametrize("method", METHODS)
@given(
    length=st.integers(2, 700),
    n_channels=st.integers(2, 4),
    n_sources=st.integers(1, 8),
    density=st.sampled_from([0.01, 1]),
    domain=st.sampled_from(["stft", "time"]),
)
def test_scraps_give_a_matrix_or_a_refusal(method, length, n_channels, n_sources, density, domain):
    rng = np.random.default_rng(length)
    mixtures = rng.standard_normal((n_channels, length)) * (rng.random((n_channels, length)) < density)
    try:
        found = ubss.estimate_mixing(mixtures, RATE, n_sources, method=method, domain=domain).mixing
    except ubss.InputError:
        return
    assert np.linalg.norm(found, axis=0) == pytest.approx(np.ones(n_sources))
    assert closest_pair(found)[2] > 0.05


@pytest.mark.parametrize("method", ["ssd", "ssd-ratio"])
def test_the_test_says_when_it_has_too_little(speech, method):
    for option in ({"epsilon": 1e-7}, {"epsilon": np.nan}, {"loudest": 0}):
        with pytest.raises(ubss.InputError) as refusal:
            ubss.estimate_mixing(speech.mixtures, RATE, 4, method=method, **option)
        assert {refusal.value.field} == option.keys()
    music = ubss.estimate_mixing(EQ_29 @ ubss.load_sources(SETS["music"]), RATE, 4, method=method)
    assert "points passed" in music.warnings[0]


def test_thinning_keeps_rare_directions_and_their_weight():
    rng = np.random.default_rng(0)
    rare = np.arange(50_000) < 50
    directions = unit_columns(np.array([rare, ~rare]) + 0.005 * rng.standard_normal((2, len(rare))))
    thin = Votes(directions, np.zeros(len(rare)), np.ones(len(rare)), rare).thinned(2000, rng)
    assert len(thin) == 2000 and thin.patches.sum() > 40
    assert np.bincount(thin.patches, thin.weights) == pytest.approx([49_950, 50], rel=0.1)

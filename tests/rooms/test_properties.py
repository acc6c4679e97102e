"""What holds for any room, any spatial model and any recording from microphones."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import ubss_core as ubss
from tests.rooms.making import RATE, images, room, rooms
from ubss_core.scenes.rooms import LEAD_SAMPLES, SPEED_OF_SOUND

SEEDS = st.integers(0, 999)
SMALL_ROOMS = rooms(most_sources=3, most_channels=3)


@given(SMALL_ROOMS, st.integers(1, 2000), SEEDS)
def test_an_image_is_its_own_source_through_its_responses(place, length, seed):
    sources = np.random.default_rng(seed).normal(size=(len(place.sources), max(length, 9)))
    found = ubss.simulate(sources, 8000, place)
    for source, image, responses in zip(sources, found, place.responses(8000), strict=True):
        expected = [np.convolve(source, response[: len(source)])[: len(source)] for response in responses]
        np.testing.assert_allclose(image, expected, atol=1e-9)


@given(SMALL_ROOMS, st.sampled_from([8000, 44_100]))
def test_nothing_arrives_before_the_direct_sound(place, rate):
    arrivals = LEAD_SAMPLES + place.distances(place.sources).T / SPEED_OF_SOUND * rate
    magnitudes = np.abs(place.responses(rate))
    first = np.argmax(magnitudes > 0.5 * magnitudes.max(axis=2, keepdims=True), axis=2)
    assert (first > arrivals - 2).all()
    if not place.reverberation:
        np.testing.assert_allclose(first, arrivals, atol=1)


@given(SMALL_ROOMS)
def test_renumbering_the_microphones_renumbers_the_responses(place):
    turned = place.changed(microphones=place.microphones[::-1])
    np.testing.assert_allclose(turned.responses(8000)[:, ::-1], place.responses(8000), atol=1e-5)


@given(rooms(), st.randoms())
def test_shuffled_delays_are_put_back_in_order(place, random):
    truth, order = place.direct_sound(), random.sample(range(len(place.sources)), len(place.sources))
    found = place.in_order(ubss.Delayed(truth.gains[:, order], truth.delays[:, order]))
    np.testing.assert_array_equal(found.delays, truth.delays)


def test_microphones_too_far_apart_to_line_up_say_so():
    hall = room().changed(size=(30, 4, 3), reverberation=0, microphones=[(1, 1, 1), (29, 1, 1)])
    with pytest.raises(ubss.InputError, match="closer together"):
        hall.direct_sound()


@given(st.integers(2, 4), st.integers(1, 3), st.integers(1, 3000), st.integers(-200, 200), SEEDS)
def test_a_pan_pot_images_covariance_points_along_its_column(m, n_sources, length, exponent, seed):
    rng = np.random.default_rng(seed)
    matrix, sources = rng.normal(size=(m, n_sources)), rng.normal(size=(n_sources, 1, length))
    model = ubss.FullRank.of(10.0**exponent * matrix.T[:, :, None] * sources, 8000)
    cosines = np.abs(np.sum(model.matrices(model.hertz) * matrix, axis=1)) / np.linalg.norm(matrix, axis=0)
    np.testing.assert_allclose(cosines, 1, atol=1e-3)


TRUTH = images((-40, 30), 1.5, n_channels=3)
MIXTURES = TRUTH.sum(axis=0)
DIRECT = room((-40, 30), n_channels=3).direct_sound()
STEERED = st.sampled_from(["cacgmm", "mask", "l1", "pinv"])  # the cheap ones that can be given a model


def given_the_model(method, mixtures=MIXTURES, model=DIRECT):
    return ubss.separate(mixtures, RATE, mixing=model, method=method, inspect=False).images


def assert_alike(first, second, decibels=40):
    """A point at a mask's border may change sides."""
    assert np.sum((first - second) ** 2) <= 10 ** (-decibels / 10) * np.sum(first**2)


@settings(max_examples=10)
@given(STEERED, st.integers(-100, 100), st.integers(-100, 100), st.floats(-1, 1))
def test_neither_the_level_nor_the_models_units_matter(method, level, gain, common_delay):
    model = ubss.Delayed(DIRECT.gains * [-(10.0**gain), 1], np.add(DIRECT.delays, [0, common_delay]))
    assert_alike(
        given_the_model(method), given_the_model(method, 10.0**level * MIXTURES, model) / 10.0**level
    )


@settings(max_examples=10)
@given(STEERED, st.permutations(range(3)), st.permutations(range(2)))
def test_the_images_follow_the_order_of_channels_and_sources(method, channels, sources):
    model = ubss.Delayed(DIRECT.gains[channels][:, sources], DIRECT.delays[channels][:, sources])
    found = given_the_model(method, MIXTURES[channels], model)
    assert_alike(given_the_model(method)[sources][:, channels], found)


@settings(max_examples=6)
@given(st.permutations(range(3)), st.integers(-100, 100))
def test_a_blind_result_is_as_good_at_any_level_and_channel_order(channels, level):
    result = ubss.separate(10.0**level * MIXTURES[channels], RATE, 2, method="cacgmm")
    assert ubss.sdr_of_images(TRUTH[:, channels], result.images / 10.0**level).min() > 6


CHANNELS = st.lists(st.tuples(st.integers(0, 2), st.sampled_from([1, 1, 1, -1, 0])), min_size=2, max_size=4)
BLIND = st.sampled_from(["cacgmm", "duet", "auxiva", "mask", "l1", "pinv"])


@settings(max_examples=40)
@given(
    BLIND,
    CHANNELS,
    st.integers(1, 12_000),
    st.integers(0, 4000),
    st.none() | st.integers(1, 4),
    st.booleans(),
)
def test_any_recording_adds_up_or_is_refused(method, channels, length, silent, count, single):
    """With dead, repeated and reversed channels, any length, a silent start and a wrong count."""
    mixtures = np.array([gain * MIXTURES[channel, 8000 : 8000 + length] for channel, gain in channels])
    mixtures = np.pad(mixtures, [(0, 0), (silent, 0)]).astype(np.float32 if single else float)
    estimator = None if ubss.SEPARATORS[method].finds_mixing else "onset-delays"
    try:
        result = ubss.separate(mixtures, RATE, count, method=method, mixing_method=estimator)
    except ubss.InputError:
        return
    found, peak = result.images, np.abs(mixtures).max()
    assert found.shape == (count or len(found), *mixtures.shape) and found.dtype == mixtures.dtype
    np.testing.assert_allclose(found.sum(axis=0) + result.residual, mixtures, atol=1e-4 * peak)
    np.testing.assert_allclose(result.remix(np.ones(len(found))), mixtures, atol=1e-4 * peak)
    assert np.abs(found[:, ~mixtures.any(axis=1)]).max(initial=0) < 1e-6 * peak  # a dead channel stays dead


ENTRIES = st.floats(-1, 1) | st.floats(allow_nan=False, allow_infinity=False)


@given(
    STEERED, arrays(float, (3, 2), elements=ENTRIES), arrays(float, (3, 2), elements=st.floats(-0.01, 0.01))
)
def test_any_delays_are_used_or_refused(method, gains, delays):
    try:
        found = given_the_model(method, MIXTURES[:, 8000:12_000], ubss.Delayed(gains, delays))
    except ubss.InputError as error:
        assert error.field == "mixing"
    else:
        assert np.isfinite(found).all()


@given(STEERED, arrays(float, (2, 2, 3, 3), elements=ENTRIES), st.booleans(), st.permutations([0, 8000]))
def test_any_covariances_are_used_or_refused(method, values, are_roots, hertz):
    covariances = np.tanh(values) @ np.tanh(values).mT if are_roots else values
    try:
        found = given_the_model(method, MIXTURES[:, 8000:12_000], ubss.FullRank(covariances, hertz))
    except ubss.InputError as error:
        assert error.field == "mixing"
    else:
        assert np.isfinite(found).all() and hertz == [0, 8000]

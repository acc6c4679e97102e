"""The room methods' parts, against NumPy's own linear algebra and the formulas as printed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft

import ubss_core as ubss
from tests.rooms.making import RATE, images, room, true_delays
from tools.training.room_examples import RoomExample
from tools.training.room_loss import judge
from tools.training.rooms import draw_room
from ubss_core.nullspace.complex_posterior import ComplexPosterior
from ubss_core.nullspace.ggd import Ggd
from ubss_core.separators.room.band import Band, forward
from ubss_core.separators.room.clustering import class_posteriors
from ubss_core.separators.room.room_filter import RoomFilter
from ubss_core.separators.room.room_stage import N_OUTPUTS, RoomStage
from ubss_core.signals.shifting import delayed
from ubss_core.spatial import covariances as hermitian

sizes = given(st.integers(2, 8), st.integers(1, 5), st.integers(0, 99))


def normal(rng, *shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def covariances(rng, n_sources, m):
    roots = normal(rng, 3, n_sources, m, 2 * m)
    return hermitian.normalised(roots @ hermitian.adjoint(roots), 0)


@sizes
def test_the_filter_matches_the_formula_point_by_point(m, n_sources, seed):
    rng = np.random.default_rng(seed)
    shapes, variances, points = (
        covariances(rng, n_sources, m),
        rng.uniform(0.1, 1, (3, n_sources, 4)),
        normal(rng, 3, m, 4),
    )
    wiener = RoomFilter.of(shapes, variances)
    for f, t in np.ndindex(3, 4):
        each = variances[f, :, t, None, None] * shapes[f]
        gains = each @ np.linalg.inv(each.sum(axis=0))
        np.testing.assert_allclose(wiener.images(points)[f, ..., t], gains @ points[f, :, t], atol=1e-3)
        np.testing.assert_allclose(
            wiener.shares()[f, :, t], np.trace(gains, axis1=1, axis2=2).real, atol=1e-3
        )


@sizes
def test_class_posteriors_are_the_angular_central_gaussians(m, n_sources, seed):
    rng = np.random.default_rng(seed)
    shapes, points = covariances(rng, n_sources, m), normal(rng, 3, m, 4)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    distances = np.einsum("fat,fiab,fbt->fit", points.conj(), np.linalg.inv(shapes), points).real
    densities = 1 / (np.linalg.det(shapes).real[..., None] * distances**m)
    found = class_posteriors(hermitian.packed_outer(points), shapes)[0]
    np.testing.assert_allclose(found, densities / densities.sum(axis=1, keepdims=True), atol=1e-9)
    np.testing.assert_allclose(hermitian.unpacked(hermitian.packed(shapes)), shapes, atol=1e-12)


def test_the_complex_posterior_mean_matches_brute_force_integration():
    rng = np.random.default_rng(0)
    matrix, prior = np.exp(1j * np.array([[0, 0, 0], [-1.5, 0.2, 2]])) / 2**0.5, Ggd.of([3, 4, 3], [1, 2, 1])
    real, imaginary = prior.quantile(rng.random((2, 3, 30)))
    mixtures, nullspace = matrix @ (real + 1j * imaginary), np.linalg.svd(matrix)[2][2].conj()
    axis = np.linspace(-6, 6, 300)
    steps = np.outer(nullspace, axis[:, None] + 1j * axis)
    exact = []
    for centre in (np.linalg.pinv(matrix) @ mixtures).T:
        sources = centre[:, None] + steps
        logs = np.sum(prior.log_density(sources.real) + prior.log_density(sources.imag), axis=0)
        exact.append(np.average(sources, axis=1, weights=np.exp(logs - logs.max())))
    found = ComplexPosterior(matrix, prior, 0).mean(mixtures)
    assert np.linalg.norm(found.T - exact) < 0.15 * np.linalg.norm(exact)
    np.testing.assert_allclose(matrix @ found, mixtures, atol=1e-9)


@given(st.floats(-300, 300))
def test_a_delay_moves_a_tone(delay):
    times = np.arange(2000)
    moved = delayed(np.sin(0.9 * times)[None], np.array([delay]), 2000)[0]
    np.testing.assert_allclose(moved[400:-400], np.sin(0.9 * (times - delay))[400:-400], atol=1e-3)


def test_a_band_keeps_the_stfts_values():
    signal = np.random.default_rng(0).standard_normal(RATE) * np.hanning(RATE)
    band, whole = Band(2000, 4000), Band(0, 8000)
    part = band.stft(64).forward(band.signals(fft.rfft(signal, norm="ortho"), 1))
    full = whole.stft(64).forward(signal)[128:257]
    assert band.hertz(band.stft(64))[[0, -1]].tolist() == [2000, 4000]
    assert ubss.sir(np.abs(full[4:-4]).T.copy().reshape(1, -1), np.abs(part[4:-4]).T.reshape(1, -1)) > 35


def test_the_training_gradient_matches_finite_differences():
    band = Band(0, 1000)
    truth = 20 * band.signals(fft.rfft(images(), norm="ortho"), 4)
    example = RoomExample(truth.sum(axis=0), truth, band, ubss.Delayed(np.ones((2, 3)), true_delays(room())))
    stft, guess = band.stft(64), 0.7 * truth + 0.1 * example.mixtures
    hertz = band.hertz(stft)[:-1]
    stage = RoomStage.of(
        forward(stft, example.mixtures)[:-1],
        forward(stft, guess)[:-1],
        example.direct.matrices(hertz),
        hertz,
        64,
    )
    answer = np.random.default_rng(0).normal(0.2, 0.2, stage.features[:, :N_OUTPUTS].shape)
    gradient = judge(stage, answer, example, stft)[2]
    for output in np.eye(N_OUTPUTS):
        step = 1e-4 * np.sign(gradient) * output[:, None, None]
        above, below = (judge(stage, answer + sign * step, example, stft)[1] for sign in (1, -1))
        assert (above - below) / 2 == pytest.approx(np.sum(gradient * step), rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_a_training_rooms_direct_sound_comes_when_it_says(seed):
    responses, direct, _ = draw_room(np.random.default_rng(seed), 3, 2, Band(0, 8000))
    magnitudes = np.abs(responses)
    first = np.argmax(magnitudes > 0.4 * magnitudes.max(axis=2, keepdims=True), axis=2).T
    np.testing.assert_allclose(first - first[0, 0], (direct.delays - direct.delays[0, 0]) * RATE, atol=2)

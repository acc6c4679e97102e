import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft

import ubss_core as ubss
from tests.rooms import making
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.scenes.scene import add_noise
from ubss_core.scenes.sources import SETS
from ubss_core.separators.wiener.filter import WienerFilter
from ubss_core.separators.wiener.noise import find_noise

RATE = 16_000


def panned(*degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def noise_in(mixtures, matrix):
    return find_noise(mixtures / mixtures.std(), matrix, RATE)


@given(st.integers(1, 4), st.integers(1, 6), st.integers(0, 1000))
def test_noise_acts_as_more_sources_that_are_not_returned(n_channels, n_sources, seed):
    rng = np.random.default_rng(seed)
    mixing, variances = rng.standard_normal((n_channels, n_sources)), rng.uniform(0.1, 1, n_sources)
    noise, heard = np.diag(rng.uniform(0.1, 1, n_channels)), rng.standard_normal(n_channels)
    # The same posterior mean, as the solution of a ridge regression.
    weighted = mixing.T @ np.linalg.inv(noise)
    expected = np.linalg.solve(weighted @ mixing + np.diag(1 / variances), weighted @ heard)
    wiener = WienerFilter.of(mixing, variances[:, None], noise[..., None])
    assert wiener.mean(heard[:, None])[:, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("slope", [0, -0.5], ids=["white", "pink"])
def test_the_noise_of_each_channel_is_measured(slope):
    matrix = panned(15, 45, 75)
    clean = matrix @ ubss.load_sources(SETS["speech"][:3], 5)
    white = np.random.default_rng(0).standard_normal(clean.shape)
    noise = fft.irfft(fft.rfft(white) * (fft.rfftfreq(clean.shape[1], 1 / RATE) + 200) ** slope)
    noise *= clean.std() / noise.std() * np.array([[0.3], [0.15]])
    found = noise_in(clean + noise, matrix)
    assert found.power * (clean + noise).var() == pytest.approx(noise.var(axis=1).sum(), rel=0.35)
    assert 2.5 < found.covariance[0, 0] / found.covariance[1, 1] < 5  # it is 4, less what the voices add


@pytest.mark.parametrize("group", SETS)
@pytest.mark.parametrize("matrix", [np.eye(2), panned(42, 48), table_1(3), table_1(4), EQ_29])
def test_a_clean_mix_has_none(group, matrix):
    assert noise_in(matrix @ ubss.load_sources(SETS[group][: matrix.shape[1]], 4), matrix) is None


def test_steady_sources_are_not_noise():
    assert noise_in(table_1(4) @ np.random.default_rng(0).laplace(size=(4, 3 * RATE)), table_1(4)) is None


@pytest.mark.parametrize(
    ("degrees", "snr_db", "method", "least"),
    [((42, 48), 20, None, 15), ((15, 45, 75), 10, None, 13), ((42, 48), 20, "wiener-nmf", 13)],
)
def test_noise_goes_to_the_residual(degrees, snr_db, method, least):
    matrix, sources = panned(*degrees), ubss.load_sources(SETS["speech"][: len(degrees)], 4)
    mixtures = ubss.mix(sources, matrix, snr_db=snr_db)
    result = ubss.separate(mixtures, RATE, method=method)
    assert ubss.image_sdr(sources, matrix, result.sources, result.mixing).mean() > least
    assert np.corrcoef(result.residual.ravel(), (mixtures - matrix @ sources).ravel())[0, 1] > 0.7
    assert result.images.sum(axis=0) + result.residual == pytest.approx(mixtures, abs=1e-12)


def test_a_rooms_noise_goes_to_the_residual():
    images = making.images((-40, 30), 8)
    clean = images.sum(axis=0)
    mixtures = add_noise(clean.copy(), 5, 0)
    result = ubss.separate(mixtures, RATE, 2, method="cacgmm")
    assert np.corrcoef(result.residual.ravel(), (mixtures - clean).ravel())[0, 1] > 0.8
    shared_out = result.images + result.residual / 2
    assert making.sdr(images, result) > ubss.sdr_of_images(images, shared_out).mean() + 2
    assert ubss.separate(clean, RATE, 2, method="cacgmm").model is None


def test_the_oracle_knows_the_noise_too():
    matrix, sources = panned(42, 48), ubss.load_sources(SETS["speech"][:2], 4)
    mixtures = ubss.mix(sources, matrix, snr_db=20)
    result = ubss.separate(mixtures, RATE, mixing=matrix, method="oracle-wiener", references=sources)
    assert ubss.sir(sources, result.sources) > 16

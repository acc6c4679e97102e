"""The fast code against the plain module that follows the paper."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.nullspace import paper_2009
from ubss_core.nullspace.ggd import Ggd
from ubss_core.scenes.matrices import EQ_29
from ubss_core.signals.directions import random_matrix


@given(st.floats(-0.8, 20), st.floats(0.1, 10))
def test_the_density(beta, sigma):
    values = np.linspace(-3, 3, 12) * sigma
    fast = Ggd.of(beta, sigma**2).log_density(values)
    np.testing.assert_allclose(fast, paper_2009.log_density(values, beta, sigma), rtol=1e-8, atol=1e-8)


def test_the_matrix(speech):
    points = paper_2009.single_source_points(paper_2009.tf_points(speech.mixtures))
    plain = paper_2009.estimate_matrix(points, 4)
    fast = ubss.estimate_mixing(speech.mixtures, 16_000, 4, method="ssd-ratio").mixing
    assert ubss.mixing_error(plain, fast) < ubss.mixing_error(EQ_29, plain) / 10 < 1e-4


def drawn(n_channels, beta, n_points):
    rng = np.random.default_rng(1)
    matrix, prior = random_matrix(n_channels, len(beta), rng), Ggd.of(beta, rng.uniform(0.5, 2, len(beta)))
    return matrix, matrix @ prior.quantile(rng.random((len(beta), n_points))), prior


@pytest.mark.parametrize(("n_channels", "beta"), [(2, [-0.5, 1, 2]), (3, [1, 0, 2, -0.5, 1])])
def test_the_posterior_mean(n_channels, beta):
    matrix, mixtures, prior = drawn(n_channels, beta, 60)
    plain = paper_2009.posterior_mean(matrix, mixtures, prior.beta, np.sqrt(prior.variance), 2500)
    start = {"beta_init": beta, "variance_init": prior.variance, "n_iter": 0}
    fast = ubss.separate(mixtures, mixing=matrix, method="ggd-mmse", domain="time", **start).sources
    assert ubss.sir(plain, fast) > 25 > ubss.sir(plain, np.linalg.pinv(matrix) @ mixtures)


def test_em():
    matrix, mixtures, _ = drawn(3, [-0.5, 0, 1, 2.5], 1500)
    beta, sigma = paper_2009.learn(matrix, mixtures, np.ones(4), np.ones(4), n_iter=4, n_draws=100)
    start = {"beta_init": 1, "variance_init": 1, "n_iter": 4}
    fast = ubss.separate(mixtures, mixing=matrix, method="ggd-mmse", domain="time", **start).model.at()
    assert np.ptp(beta) > 1.5
    np.testing.assert_allclose(fast.beta, beta, atol=0.12)  # both are Monte Carlo estimates
    np.testing.assert_allclose(fast.variance, sigma**2, rtol=0.05)

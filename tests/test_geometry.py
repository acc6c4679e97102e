"""The line of solutions, against SciPy's own generalized Gaussian."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gennorm

from ubss_core.nullspace.ggd import Ggd
from ubss_core.plots.views import geometry
from ubss_core.scenes.matrices import table_1


@given(st.floats(-0.9, 4), st.floats(0.05, 20), st.integers(0, 99))
def test_the_marks_are_where_the_posterior_says(beta, variance, sample):
    mixing, variances, p = table_1(3), np.array([1, 1, variance]), 2 / (1 + beta)
    trials = geometry.draw_trials(mixing, Ggd.of(beta, variances))
    line = geometry.line_of(trials, sample)
    reference = gennorm(p, scale=np.sqrt(variances / gennorm(p).var())[:, None])

    def log_prior(sources):
        return reference.logpdf(sources).sum(axis=0)

    np.testing.assert_allclose(line.at([line.truth])[:, 0], trials.sources[:, sample], atol=1e-9)
    np.testing.assert_allclose(line.plane.T @ line.direction, 0, atol=1e-12)
    grid = np.linspace(-40, 40, 80_001)
    logs, mode = log_prior(line.at(grid)), log_prior(line.at([line.answers["Lp"]]))[0]
    assert mode >= logs.max() - 1e-3
    np.testing.assert_allclose(log_prior(line.surface.reshape(3, -1)), mode, atol=1e-3)
    weights = np.exp(logs - logs.max())
    mean = np.average(grid, weights=weights)
    assert line.answers["mean"] == pytest.approx(mean, abs=0.05 * np.sqrt(np.cov(grid, aweights=weights)))
    drawn = np.exp(log_prior(line.at(line.latent)) - mode)
    np.testing.assert_allclose(line.density / line.density.max(), drawn, atol=1e-3)


@pytest.mark.parametrize("variance", [0.05, 1, 20])
def test_the_pages_claims_hold(variance):
    flat, gaussian, sparse = (
        geometry.draw_trials(table_1(3), Ggd.of(beta, [1, 1, variance])).sirs for beta in (-0.5, 0, 2)
    )
    assert flat["l1"] < flat["mean"] - 1
    assert gaussian["Lp"] == pytest.approx(gaussian["mean"], abs=0.01)
    assert sparse["mean"] > sparse["Lp"] + 0.2

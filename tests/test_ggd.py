"""The generalized Gaussian, the posterior mean and EM, against SciPy, quadrature and a Markov chain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, special, stats

import ubss_core as ubss
from ubss_core.nullspace import ggd
from ubss_core.nullspace.importance import Weigher
from ubss_core.nullspace.posterior import Posterior
from ubss_core.nullspace.proposals import Proposals
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS, sparse
from ubss_core.separators import ggd_mmse
from ubss_core.signals.directions import random_matrix
from ubss_core.signals.stft import Stft, real_points
from ubss_core.subspace import real_form


def reference(beta, variance):
    shape = 2 / (1 + np.asarray(beta, float))
    return stats.gennorm(shape, scale=np.sqrt(variance / stats.gennorm.var(shape)))


def posterior_mean(mixtures, matrix, beta, variance):
    options = {"beta_init": beta, "variance_init": variance, "n_iter": 0}
    return ubss.separate(mixtures, mixing=matrix, method="ggd-mmse", domain="time", **options).sources


@given(st.floats(-0.9, 25), st.floats(1e-4, 1e4))
def test_density_and_quantiles_match_scipy(beta, variance):
    ours, theirs = ggd.Ggd.of(beta, variance), reference(beta, variance)
    probabilities = np.array([0.001, 0.2, 0.45, 0.7, 0.99])
    values = theirs.ppf(probabilities)
    np.testing.assert_allclose(ours.quantile(probabilities), values, rtol=1e-6)
    np.testing.assert_allclose(ours.log_density(values), theirs.logpdf(values), atol=1e-8)


@pytest.mark.parametrize("beta", [-0.7, 0, 1, 5, 12])
def test_fit_recovers_the_shape(beta):
    values = reference(beta, 3.0).ppf((np.arange(200_000) + 0.5) / 200_000)
    fitted = ggd.fit(values[None])
    assert 1 + fitted.beta[0] == pytest.approx(1 + beta, rel=0.02)
    assert fitted.variance[0] == pytest.approx(3, rel=0.1)  # even quantiles stop short of the far tail


@pytest.mark.parametrize(
    ("n_channels", "beta"),
    [
        (2, [-0.8, -0.5, -0.9]),
        (2, [0, 1, 3]),
        (3, [-0.5, 6, 0, 2]),
        (3, [4, 6, 5, 8]),
        (2, [1, 0, 2, -0.5]),
        (3, [1, 2, 3, 1, 2]),
    ],
)
def test_posterior_mean_matches_brute_force_integration(n_channels, beta):
    rng = np.random.default_rng(len(beta))
    matrix, variance = 3 * random_matrix(n_channels, len(beta), rng), rng.uniform(0.5, 2, len(beta))
    prior, nullspace = reference(beta, variance), linalg.null_space(matrix)
    # Many points, so that no extra draws are spent; the first few are checked.
    mixtures = matrix @ prior.rvs((20_000, len(beta)), rng).T
    ours = posterior_mean(mixtures, matrix, beta, variance)
    axis = np.linspace(-8, 8, 60_000 if nullspace.shape[1] == 1 else 300)
    steps = (nullspace @ np.reshape(np.meshgrid(*[axis] * nullspace.shape[1]), (nullspace.shape[1], -1))).T
    exact = []
    for centre in (np.linalg.pinv(matrix) @ mixtures[:, :25]).T:
        logs = prior.logpdf(centre + steps).sum(axis=1)
        exact.append(np.average(centre + steps, axis=0, weights=np.exp(logs - logs.max())))
    assert ubss.sir(np.array(exact).T, ours[:, :25]) > 25
    np.testing.assert_allclose(matrix @ ours, mixtures, atol=1e-10)


def test_posterior_mean_matches_a_metropolis_chain_in_three_dimensions():
    rng = np.random.default_rng(0)
    beta, matrix = [0.5, 1, 0, 1, -0.3, 0.8], random_matrix(3, 6, rng)
    prior, nullspace = reference(beta, 1.0), linalg.null_space(matrix)
    truth = prior.rvs((20, 6), rng)
    chains = np.tile(truth, (40, 1, 1))
    logs, total = prior.logpdf(chains).sum(axis=-1), 0
    for step in range(900):
        proposed = chains + 0.9 * rng.standard_normal((40, 20, 3)) @ nullspace.T
        new_logs = prior.logpdf(proposed).sum(axis=-1)
        accept = np.log(rng.random(logs.shape)) < new_logs - logs
        chains[accept], logs[accept] = proposed[accept], new_logs[accept]
        total += chains.mean(axis=0) * (step >= 100) / 800
    assert ubss.sir(total.T, posterior_mean(matrix @ truth.T, matrix, beta, np.ones(6))) > 25


@given(st.integers(1, 4), st.integers(1, 3), st.sampled_from([-0.5, 1, 8]), st.booleans(), st.integers(0, 99))
def test_the_weights_are_the_posterior_over_the_sum_of_the_proposals(m, extra, beta, paired, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal((m, m + extra))
    betas, variances = beta + rng.uniform(0, 0.4, m + extra), rng.uniform(0.3, 3, m + extra)
    if paired:
        matrix = real_form(matrix + 1j * rng.standard_normal(matrix.shape))
        betas, variances = np.tile(betas, 2), np.tile(variances, 2)
    prior, nullspace = ggd.Ggd(betas, variances), linalg.null_space(matrix)
    point = matrix @ reference(betas, variances).rvs(random_state=rng)
    proposals = Proposals.of(matrix, prior, 2, 1, seed, paired)

    ours, exact = [], []
    for draws in proposals.groups:
        ours += list(Weigher(draws, proposals, prior, 1, paired).log_weights(point[:, None]).ravel())
        samples = np.hstack((draws.maps @ point)[..., None] + draws.offsets[..., 0]).T
        logs = reference(betas, variances).logpdf(samples)
        # All as densities of z. A step in z changes the drawn sources by their rows of V.
        terms = [logs[:, i].sum(axis=1) + np.linalg.slogdet(nullspace[i])[1] for i in proposals.drawn]
        if gaussian := proposals.gaussian:
            covariance = np.linalg.inv(nullspace.T * gaussian.weighting @ nullspace)
            centre = gaussian.draws.maps[0] @ point @ nullspace
            terms.append(stats.multivariate_normal(centre, covariance).logpdf(samples @ nullspace))
        exact += list(logs.sum(axis=1) - special.logsumexp(terms, axis=0))
    np.testing.assert_allclose(special.softmax(ours), special.softmax(exact), atol=2e-3)


@pytest.mark.parametrize("shape", [(3, 6), (4, 8)])
def test_the_few_draws_of_a_large_matrix_keep_the_error_25_db_down(shape):
    sources = ubss.load_sources([*SETS["speech"][2:], *SETS["instruments"]][: shape[1]], 2)
    matrix = random_matrix(*shape, np.random.default_rng(1))
    points = real_points(Stft().forward(matrix @ sources))
    energies = np.sum(points**2, axis=0)
    chances = np.minimum((energies / energies.mean() + 1) / 200, 1)  # the loud points must all be there
    taken = np.random.default_rng(0).random(len(chances)) < chances
    points, shares = points[:, taken], 1 / chances[taken]
    prior = ggd.fit(real_points(Stft().forward(sources)))
    exact = Posterior(matrix, prior, 256, seed=1).mean(points)
    found = ggd_mmse.mean_solver(matrix, prior, 10**7, seed=0)(points)
    assert 10 * np.log10(np.sum(exact**2 * shares) / np.sum((found - exact) ** 2 * shares)) > 25


@pytest.mark.parametrize(("n_sources", "least_gain"), [(4, 5), (5, 5), (6, 3.5)])
def test_fig_5_set_up_beats_l1_and_finds_the_variances(n_sources, least_gain):
    rng, gains, ratios = np.random.default_rng(0), [], []
    for _ in range(11):
        matrix = random_matrix(3, n_sources, rng, max_condition=np.inf)
        sources = np.array([sparse(rng, 1000) for _ in range(n_sources)])
        problem = {"mixtures": matrix @ sources, "mixing": matrix, "domain": "time"}
        ours = ubss.separate(
            **problem, beta_init=rng.uniform(-1, 9, n_sources), variance_init=np.ones(n_sources)
        )
        gains.append(
            ubss.sir(sources, ours.sources) - ubss.sir(sources, ubss.separate(**problem, method="l1").sources)
        )
        ratios.append(ours.model.variance[-1] / np.mean(sources**2, axis=1))
    assert np.median(gains) >= least_gain
    assert np.percentile(np.abs(np.log(ratios)), 90) < 0.15


def test_blind_speech_beats_l1_with_the_true_matrix(speech):
    blind = ubss.separate(speech.mixtures, 16_000, 4, method="ggd-mmse", mixing_method="ssd")
    l1 = ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="l1")
    assert ubss.score(speech.sources, blind.sources).sir > ubss.score(speech.sources, l1.sources).sir + 1


def test_em_stays_at_the_truth_with_a_two_dimensional_nullspace(speech):
    matrix = random_matrix(2, 4, np.random.default_rng(0), min_degrees=15)
    learned = ubss.separate(
        matrix @ speech.sources, 16_000, mixing=matrix, method="ggd-mmse", n_iter=25
    ).model
    truth = ggd.fit(real_points(ubss.Stft().forward(speech.sources)) / learned.unit)
    np.testing.assert_allclose(learned.beta[-1], truth.beta, rtol=0.25)
    np.testing.assert_allclose(learned.variance[-1], truth.variance, rtol=0.25)


def test_history_starts_at_the_initial_values_and_is_reported_as_it_grows(speech):
    seen, start = [], {"beta_init": [-0.999, 0, 9, 50], "variance_init": [1e-6, 1, 2, 1e5]}
    result = ubss.separate(
        speech.mixtures, 16_000, mixing=EQ_29, method="ggd-mmse", n_iter=3, on_iteration=seen.append, **start
    )
    assert [len(learned.beta) for learned in seen] == [1, 2, 3, 4]
    np.testing.assert_allclose([result.model.beta[0], result.model.variance[0]], list(start.values()))
    assert np.isfinite(result.sources).all()


def test_fitting_each_band_helps_instruments():
    sources = ubss.load_sources(SETS["instruments"], 3)
    whole, bands = (
        ubss.sir(
            sources,
            ubss.separate(EQ_29 @ sources, 16_000, mixing=EQ_29, method="ggd-mmse", per_band=flag).sources,
        )
        for flag in (False, True)
    )
    assert bands > whole + 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta_init": [-1, 0, 0, 0]}, "above −1"),
        ({"beta_init": [np.nan] * 4}, "above −1"),
        ({"variance_init": [1, 0, 1, 1]}, "above 0"),
        ({"beta_init": [1, 2]}, "each of the 4 sources"),
        ({"n_iter": 10**9}, "n_iter must be"),
    ],
)
def test_bad_initial_values_are_refused(speech, options, message):
    with pytest.raises(ubss.InputError, match=message):
        ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="ggd-mmse", **options)


@pytest.mark.parametrize("variance", [1e-320, 1e308])
def test_a_start_at_the_edge_of_floating_point_is_brought_in(variance):
    mixtures = 1e-3 * EQ_29 @ np.random.default_rng(0).laplace(size=(4, 200))
    with np.errstate(over="raise"):
        sources = ubss.separate(mixtures, mixing=EQ_29, domain="time", variance_init=variance).sources
    np.testing.assert_allclose(EQ_29 @ sources, mixtures, atol=1e-9)

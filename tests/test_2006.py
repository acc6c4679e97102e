"""The minimum Lp solution, the exponent rules and natural-gradient learning."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import null_space
from scipy.optimize import minimize

import ubss_core as ubss
from ubss_core.nullspace.lp import minimum_lp
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.separators.ggd_map import typical_size
from ubss_core.signals.directions import closest_pair, random_matrix

seeds = st.integers(0, 10_000)


def table_2_sources(seed):
    normal = np.random.default_rng(seed).standard_normal((3, 5000))
    return np.vstack([np.arcsinh(normal[:2]), np.sinh(normal[2:])])


@given(st.lists(st.sampled_from([0.3, 0.8, 1.0, 1.5, 2.0, 3.0]), min_size=3, max_size=6), seeds)
def test_ggd_map_equals_a_dense_search(exponents, seed):
    rng, p = np.random.default_rng(seed), np.array(exponents)[:, None]
    mixing = random_matrix(len(p) - 1, len(p), rng, max_condition=20)
    mixtures = mixing @ np.sinh(1.5 * rng.standard_normal((len(p), 12)))
    found = ubss.separate(mixtures, mixing=mixing, method="ggd-map", domain="time", exponents=exponents)
    np.testing.assert_allclose(mixing @ found.sources, mixtures, atol=1e-8)
    level, line = typical_size(mixtures), null_space(mixing)
    for point, sources in zip(mixtures.T / level, found.sources.T / level, strict=True):
        start = np.linalg.pinv(mixing) @ point[:, None]
        grid = np.append(np.linspace(-6, 6, 8001) * np.abs(start).max(), -start / line)
        dense = np.sum(np.abs(start + line * grid) ** p, axis=0).min()
        assert np.sum(np.abs(sources) ** p[:, 0]) <= dense * (1 + 1e-6)


@pytest.mark.parametrize("shape", [(2, 4), (3, 6), (2, 8)])
def test_wider_nullspaces_match_a_general_optimiser(shape):
    rng, n = np.random.default_rng(0), shape[1]
    mixing, points = random_matrix(*shape, rng), 2 * rng.standard_normal((shape[0], 8))
    p = np.resize([3.0, 1.0, 1.0], n)
    for point, sources in zip(points.T, minimum_lp(points, mixing, p).T, strict=True):
        best = minimize(  # over positive and negative parts, where the cost is smooth
            lambda parts: np.sum(parts.reshape(2, n).sum(axis=0) ** p),
            np.ones(2 * n),
            bounds=[(0, None)] * (2 * n),
            constraints={"type": "eq", "fun": lambda parts, x=point: mixing @ (parts[:n] - parts[n:]) - x},
            tol=1e-10,
        )
        assert np.sum(np.abs(sources) ** p) == pytest.approx(best.fun, rel=2e-3)


def test_exponents_on_both_sides_of_one_do_no_worse_than_the_convex_or_sparse_answer():
    rng = np.random.default_rng(0)
    mixing, points, p = (
        random_matrix(2, 5, rng),
        rng.standard_normal((2, 200)),
        np.array([3, 3, 0.8, 0.8, 0.8]),
    )

    def cost(exponents):
        return np.sum(np.abs(minimum_lp(points, mixing, exponents)) ** p[:, None])

    assert cost(p) < min(cost(np.maximum(p, 1)), cost(np.minimum(p, 1)))


@pytest.mark.parametrize("seed", range(4))
def test_table_2_beats_l1_and_gets_the_kurtosis_signs(seed):
    sources, mixing = table_2_sources(seed), table_1(3)
    ours, l1 = (
        ubss.separate(mixing @ sources, mixing=mixing, method=name, domain="time")
        for name in ("ggd-map", "l1")
    )
    assert ubss.sir(sources, ours.sources) > ubss.sir(sources, l1.sources) + 1
    assert ubss.score(sources, ours.sources).sir > ubss.score(sources, l1.sources).sir + 1
    assert np.sign(ubss.kurtosis(ours.sources)).tolist() == [-1, -1, 1]
    assert ours.model.exponents[-1].tolist() == [3, 3, 1]


@pytest.mark.parametrize(("rule", "exponent"), [("auto", 0.8), ("speech", 0.8), ("kurtosis", 1)])
def test_rules_on_speech(speech, rule, exponent):
    found = ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="ggd-map", exponent_rule=rule)
    assert found.model.exponents[-1].tolist() == [exponent] * 4


@pytest.mark.parametrize(
    "options", [{"exponent_rule": "x"}, {"exponents": [1, 2]}, {"exponents": 0}, {"exponents": np.nan}]
)
def test_bad_options_are_named(speech, options):
    with pytest.raises(ubss.InputError) as refusal:
        ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="ggd-map", **options)
    assert refusal.value.field in options


def test_natural_gradient_learns_the_matrix_of_speech_at_any_level(speech):
    found, quiet = (
        ubss.estimate_mixing(gain * speech.mixtures, 16_000, 4, method="natural-gradient")
        for gain in (1, 1e-5)
    )
    assert ubss.mixing_error(EQ_29, found.mixing) < 2e-3 < ubss.mixing_error(EQ_29, found.detail.columns[0])
    np.testing.assert_allclose(quiet.mixing, found.mixing, atol=1e-6)
    np.testing.assert_allclose(np.abs(found.detail.columns[-1]), np.abs(found.mixing), atol=1e-12)


def test_natural_gradient_finds_which_sources_are_sub_gaussian():
    found = ubss.estimate_mixing(
        table_1(3) @ table_2_sources(0), None, 3, method="natural-gradient", domain="time"
    )
    assert sorted(found.detail.exponents[-1]) == [1, 3, 3]
    assert closest_pair(found.mixing)[2] > 0.5  # they merge, but not so far that `separate` would refuse them
    assert "merged" in found.warnings[0]


@pytest.mark.parametrize("shape", [(2, 1), (2, 3), (2, 6), (2, 8), (3, 8), (5, 3), (8, 8)])
def test_natural_gradient_starts_spread_out_for_any_shape(shape):
    mixtures = np.random.default_rng(0).laplace(size=(shape[0], 700))
    found = ubss.estimate_mixing(mixtures, 8000, shape[1], method="natural-gradient", n_batches=3)
    assert found.mixing.shape == shape
    assert np.isfinite(found.mixing).all()
    assert closest_pair(found.detail.columns[0])[2] > min(30, 180 / shape[1]) - 1e-6

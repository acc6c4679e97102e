"""l1, FOCUSS, the two masking baselines, the ideal mask, and what every one of them must cope with."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.optimize import linprog

import ubss_core as ubss
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.signals.directions import random_matrix

METHODS = ["l1", "focuss", "ggd-map", "mask", "subspace", "oracle-mask"]
shapes = st.integers(2, 8).flatmap(lambda m: st.tuples(st.just(m), st.integers(m, 8)))
seeds = st.integers(0, 10_000)


def in_time(mixtures, mixing, method, **options):
    return ubss.separate(mixtures, mixing=mixing, method=method, domain="time", **options).sources


@given(shapes, seeds)
def test_l1_equals_linprog_in_objective(shape, seed):
    rng = np.random.default_rng(seed)
    mixing, mixtures = rng.standard_normal(shape), rng.standard_normal((shape[0], 40))
    found = in_time(mixtures, mixing, "l1")
    np.testing.assert_allclose(mixing @ found, mixtures, atol=1e-8)
    for point, sources in zip(mixtures.T[:5], found.T, strict=False):
        best = linprog(np.ones(2 * shape[1]), A_eq=np.hstack([mixing, -mixing]), b_eq=point)
        assert np.abs(sources).sum() == pytest.approx(best.fun, rel=1e-7)


@given(st.sampled_from([(2, 3), (3, 4), (3, 6), (4, 8)]), seeds)
def test_focuss_equals_the_textbook_iteration(shape, seed):
    rng = np.random.default_rng(seed)
    mixing, mixtures = random_matrix(*shape, rng), rng.standard_normal((shape[0], 40))
    expected = np.linalg.pinv(mixing) @ mixtures
    for _ in range(60):
        weights = np.abs(expected.T) ** (1 - 0.8 / 2)
        expected = np.einsum("pi,pic,cp->ip", weights, np.linalg.pinv(mixing * weights[:, None]), mixtures)
    np.testing.assert_allclose(in_time(mixtures, mixing, "focuss"), expected, atol=1e-3)


@pytest.mark.parametrize(("method", "n_active"), [("mask", 1), ("oracle-mask", 1), ("subspace", 3)])
def test_masks_are_exact_when_their_assumption_holds(method, n_active):
    rng = np.random.default_rng(0)
    mixing = random_matrix(4, 7, rng) * rng.uniform(0.2, 5, 7)
    sources = rng.standard_normal((7, 500)) * (rng.random((7, 500)).argsort(axis=0) < n_active)
    found = in_time(mixing @ sources, mixing, method, references=sources)
    np.testing.assert_allclose(found, sources, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_each_beats_pinv_on_speech(speech, method):
    def sir(name):
        found = ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method=name, references=speech.sources)
        return ubss.score(speech.sources, found.sources).sir

    assert sir(method) > sir("pinv") + 1.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("domain", ["stft", "time"])
@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (2, 8), (4, 8), (7, 8), (8, 8), (4, 1)])
def test_any_shape_with_silence_follows_a_change_of_scale(method, domain, shape):
    rng = np.random.default_rng(1)
    sources = np.vstack([rng.uniform(-1, 1, (2, 1500)), rng.laplace(size=(6, 1500))])[: shape[1]]
    sources[:, 200:1000] = 0
    mixing = rng.standard_normal(shape)
    found = [
        ubss.separate(
            gain * mixing @ sources, 8000, mixing=mixing, method=method, domain=domain, references=sources
        ).sources
        / gain
        for gain in (1, 3e-6)
    ]
    assert np.isfinite(found[0]).all()
    assert not found[0][:, 550:650].any()
    assert ubss.sir(*found) > 60
    if method in ("l1", "focuss", "ggd-map"):
        np.testing.assert_allclose(mixing @ found[0], mixing @ sources, atol=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_dependent_columns_give_finite_sources(method):
    mixing = block_diag(table_1(3), np.eye(2))  # three columns share a plane
    sources = np.random.default_rng(0).uniform(-1, 1, (5, 300))
    assert np.abs(in_time(mixing @ sources, mixing, method, references=sources)).max() < 10

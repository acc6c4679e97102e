import numpy as np
import pytest
from fast_bss_eval.numpy import bss_eval_sources
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ubss_core as ubss
from ubss_core.scenes.matrices import EQ_29

EQ_30 = [
    [0.6504, 0.6528, 0.8820, -0.5735],
    [0.3818, -0.5921, 0.3664, 0.7279],
    [-0.6567, 0.4726, 0.2965, 0.3757],
]


@given(st.permutations(range(4)), st.lists(st.sampled_from([-100, -1, 0.01, 3]), min_size=4, max_size=4))
def test_scores_ignore_order_sign_and_scale(order, gains):
    axes = np.linalg.qr(np.random.default_rng(0).standard_normal((500, 8)))[0].T
    references, estimates = axes[:4], axes[:4] + 0.1 * axes[4:]
    scores = ubss.score(references, estimates[order] * np.array(gains)[:, None])
    assert list(scores.order) == list(np.argsort(order))
    np.testing.assert_allclose([scores.sir, *scores.source_sir], 10 * np.log10(101))  # 1 + 1/0.1²
    assert ubss.mixing_error(EQ_29, np.array(EQ_30)[:, order] * gains) == pytest.approx(2.2e-4, abs=5e-6)


def test_bss_eval_is_the_librarys(speech):
    estimates = ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="l1").sources
    ours = ubss.bss_eval(speech.sources, -estimates[::-1])
    np.testing.assert_allclose(
        [ours.sdr, ours.sir, ours.sar], bss_eval_sources(speech.sources, estimates)[:3], atol=0.01
    )


def test_a_silent_reference_or_a_missing_estimate_leaves_the_others_scored(speech):
    references = speech.sources[:3, :8_000] * [[1], [0], [1]]
    estimates = references[[2, 0]] + 0.01 * speech.sources[3, :8_000]
    for figures in ubss.score(references, estimates).source_sir, ubss.bss_eval(references, estimates).sdr:
        assert np.isnan(figures[1]) and (figures[[0, 2]] > 20).all()
    assert list(ubss.score(references, estimates[:1]).order) == [-1, -1, 0]


def test_image_sdr_counts_a_wrong_level():
    sources = np.random.default_rng(0).standard_normal((4, 100))
    np.testing.assert_allclose(ubss.image_sdr(sources, EQ_29, -0.45 * sources[::-1], -2 * EQ_29[:, ::-1]), 20)


def test_kurtosis_matches_scipy():
    signals = np.sinh(np.random.default_rng(0).standard_normal((3, 400))) + 2
    np.testing.assert_allclose(ubss.kurtosis(signals), stats.kurtosis(signals, axis=1))

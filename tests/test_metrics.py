import numpy as np
import pytest
from fast_bss_eval.numpy import bss_eval_sources
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ubss_core as ubss
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS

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


@pytest.mark.parametrize("kind", [np.int16, np.int32, np.float32, list])
def test_scores_take_any_real_type(kind):
    loud = np.random.default_rng(0).integers(-3000, 3000, (4, 100)) * 10
    truth, found = ((x.tolist() if kind is list else x.astype(kind)) for x in (loud, loud * 9 // 10))
    assert ubss.sir(truth, found) == pytest.approx(20)
    np.testing.assert_allclose(ubss.image_sdr(truth, EQ_29.tolist(), found, EQ_29.tolist()), 20)


def test_scores_refuse_what_they_would_misread():
    sources = np.ones((4, 100))
    for wrong, message in (
        (lambda: ubss.sir(sources, sources[0]), "4 references and 1 estimates"),
        (lambda: ubss.mixing_error(EQ_29, EQ_29 * 1j), "complex"),
        (lambda: ubss.mixing_error(EQ_29, EQ_29.T), "3 and 4 rows"),
        (lambda: ubss.image_sdr(sources, EQ_29, sources[:3], EQ_29), "one column a source"),
    ):
        with pytest.raises(ubss.InputError, match=message):
            wrong()


def shifted(speech, delay):
    """The sources in reverse order, each with some of another in it."""
    return np.roll(speech.sources[::-1] + 0.1 * speech.sources, delay, axis=1)


@pytest.mark.parametrize("delay", [1, 72, 500])
def test_bss_eval_pairs_delayed_estimates_as_the_library_does(speech, delay):
    ours = ubss.bss_eval(speech.sources, shifted(speech, delay))
    theirs = bss_eval_sources(speech.sources, shifted(speech, delay))
    np.testing.assert_allclose([ours.sdr, ours.sir], theirs[:2], atol=0.01)
    assert (list(ours.order), list(ours.delays), ours.warnings) == ([3, 2, 1, 0], [delay] * 4, ())


@pytest.mark.parametrize(("delay", "words"), [(1105, "delayed by 1105"), (-40, "early by 40")])
def test_bss_eval_names_a_delay_that_it_cannot_forgive(speech, delay, words):
    with pytest.warns(UserWarning, match=words):
        found = ubss.bss_eval(speech.sources, shifted(speech, delay))
    assert (list(found.order), list(found.delays), len(found.warnings)) == ([3, 2, 1, 0], [delay] * 4, 4)


@pytest.mark.parametrize("group", SETS)
def test_poor_estimates_of_looped_sounds_are_not_called_delayed(group):
    sources = ubss.load_sources(SETS[group][:4], 3)
    blends = np.linalg.pinv(EQ_29[:2]) @ EQ_29[:2] @ sources
    found = ubss.bss_eval(sources, blends)
    assert not found.delays.any() and list(found.order) == list(ubss.score(sources, blends).order)


def test_kurtosis_matches_scipy():
    signals = np.sinh(np.random.default_rng(0).standard_normal((3, 400))) + 2
    np.testing.assert_allclose(ubss.kurtosis(signals), stats.kurtosis(signals, axis=1))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mir_eval.separation import bss_eval_images
from scipy.signal import oaconvolve

import ubss_core as ubss
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import SETS
from ubss_core.signals.lagged import correlations, projected_energies

SOURCES = ubss.load_sources(["speech/female_english", "speech/male_italian"], 1.5)


def pair(taps):
    """True images through filters of this length, and estimates with every kind of error, swapped."""
    rng = np.random.default_rng(taps)
    images = oaconvolve(SOURCES[:, None], rng.normal(size=(2, 2, taps)), axes=2)[..., : SOURCES.shape[1]]
    found = images + 0.2 * np.roll(images[:, ::-1], 3, axis=2) + 0.3 * images[::-1]
    return images, (found + 0.05 * images.std() * rng.normal(size=images.shape))[::-1]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("taps", [1, 2000], ids=["pan-pot", "room"])
def test_the_criteria_are_mir_evals(taps):
    images, found = pair(taps)
    *expected, order = bss_eval_images(images.mT, found[::-1].mT, compute_permutation=False)
    scores = ubss.image_scores(images, found)
    np.testing.assert_allclose([scores.sdr, scores.isr, scores.sir, scores.sar], expected, atol=0.1)
    assert list(scores.order) == list(order[::-1])


@given(st.integers(1, 3), st.integers(1, 12), st.integers(0, 1000))
def test_the_recursion_is_least_squares(count, lags, seed):
    signals, targets = np.split(np.random.default_rng(seed).normal(size=(count + 2, 90)).cumsum(1), [count])
    signals /= np.linalg.norm(signals, axis=1, keepdims=True)
    copies = np.array([np.pad(row, (lag, lags - lag)) for row in signals for lag in range(lags)]).T
    projected = copies @ np.linalg.lstsq(copies, np.pad(targets, [(0, 0), (0, lags)]).T)[0]
    found = projected_energies(correlations(signals, signals, lags), correlations(signals, targets, lags))
    np.testing.assert_allclose(found, np.sum(projected**2, axis=0), rtol=1e-6)


def test_close_microphones_without_echoes_score_as_their_errors_were_made():
    """Their channels are delayed copies, so the normal equations are nearly singular."""
    voices = ubss.load_sources(SETS["speech"][:3], 3)
    images = ubss.simulate(voices, 16_000, LAYOUTS["array"].room(3).changed(reverberation=0))
    leaks = 0.1 * np.roll(images, 1, axis=0)
    noise = 0.03 * images.std() * np.random.default_rng(0).normal(size=images.shape)
    scores = ubss.image_scores(images, images + leaks + noise)
    for found, error in (scores.sir, leaks), (scores.sar, noise):
        made = 10 * np.log10(np.sum(images**2, axis=(1, 2)) / np.sum(error**2, axis=(1, 2)))
        np.testing.assert_allclose(found, made, atol=1)


def test_stretches_levels_and_types_change_nothing(monkeypatch):
    images, found = pair(2000)
    whole = ubss.image_scores(images, found)
    monkeypatch.setattr("ubss_core.image_criteria.SPAN", 5000)
    pieces = ubss.image_scores((1e25 * images).astype(np.float32), list(1e25 * found))
    np.testing.assert_allclose([pieces.isr, pieces.sir, pieces.sar], [whole.isr, whole.sir, whole.sar], 1e-4)


@given(st.integers(1, 4), st.integers(1, 3), st.integers(-100, 100), st.integers(0, 999))
def test_no_order_or_level_changes_a_sources_scores(n_sources, n_channels, exponent, seed):
    rng = np.random.default_rng(seed)
    images, noise = rng.normal(size=(2, n_sources, n_channels, 200))
    found = images + 0.2 * np.roll(images, 1, axis=0) + 0.1 * noise
    truths, estimates, channels = map(rng.permutation, (n_sources, n_sources, n_channels))
    plain = ubss.image_scores(images, found)
    turned = ubss.image_scores(*(10.0**exponent * x[:, channels] for x in (images[truths], found[estimates])))
    assert list(estimates[turned.order]) == list(truths)
    for criterion in "sdr", "isr", "sar":
        np.testing.assert_allclose(getattr(turned, criterion), getattr(plain, criterion)[truths], atol=1e-3)
    np.testing.assert_allclose(plain.sdr, ubss.sdr_of_images(images, found))


def test_missing_silent_and_perfect_signals():
    images, found = pair(1)
    scores = ubss.image_scores([*images, 0 * images[0]], found[:1])
    assert list(scores.order) == [-1, 0, -1]
    assert scores.sdr[0] == 0 and scores.sdr[1] > 3 and np.isnan([scores.sir[0], scores.sdr[2]]).all()
    perfect = ubss.image_scores(images, images)
    assert np.min([perfect.sdr, perfect.isr, perfect.sir, perfect.sar]) > 90
    with pytest.raises(ubss.InputError, match="must be images"):
        ubss.image_scores(SOURCES, found)
    with pytest.raises(ubss.InputError, match="same channels and length"):
        ubss.image_scores(images, found[..., 1:])

"""Stored outputs. A change that moves one must mean to, and say so in the changelog."""

import json
from pathlib import Path

import numpy as np
import pytest

import ubss_core as ubss
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS
from ubss_core.separators import wiener_net
from ubss_core.separators.wiener.local import Stretch, local_sources
from ubss_core.separators.wiener.stage import Stage, Step, coupling

PINNED = json.loads((Path(__file__).parent / "stored" / "outputs.json").read_text("utf-8"))
RATE = 16_000
VOICES = ubss.load_sources(SETS["speech"][:4], 2)
MIXTURES = EQ_29 @ VOICES


def fingerprint(rows):
    """Random projections of each row over the rows' RMS. An error 60 dB down moves one by 0.001."""
    flat = np.reshape(rows, (len(rows), -1)).astype(float)
    directions = np.random.default_rng(0).standard_normal((flat.shape[1], 3))
    return flat @ directions / np.sqrt(np.sum(flat**2) / len(flat))


def separated(method):
    sources = ubss.separate(MIXTURES, RATE, mixing=EQ_29, method=method, references=VOICES).sources
    return {"sir": ubss.sir(VOICES, sources), "fingerprint": fingerprint(sources)}


def network_stage():
    stretch = Stretch.of(MIXTURES, EQ_29, RATE)
    stft = stretch.stft(48)
    stage = Stage.of(stft.forward(stretch.mixtures), stft.forward(local_sources(stretch)), stretch.mixing, 48)
    inputs = {
        "features": stage.features,
        "coupling": coupling(stage.mixing),
        "settings": Step(48, 64, 0).settings,
    }
    answer = wiener_net.load_network(wiener_net.WEIGHTS).run(None, inputs)[0]
    return {
        "features": fingerprint(stage.features.swapaxes(0, 1)),
        "answer": fingerprint(answer.swapaxes(0, 1)),
    }


@pytest.mark.parametrize("method", PINNED["separators"])
def test_each_separator(method):
    found, pinned = separated(method), PINNED["separators"][method]
    assert found["sir"] == pytest.approx(pinned["sir"], abs=0.01)
    np.testing.assert_allclose(found["fingerprint"], pinned["fingerprint"], atol=0.005)


@pytest.mark.parametrize("method", PINNED["estimators"])
def test_each_estimator(method):
    found = ubss.estimate_mixing(MIXTURES, RATE, 4, method=method).mixing
    np.testing.assert_allclose(found, PINNED["estimators"][method], atol=0.001)


def test_the_features_are_those_that_the_weights_were_trained_on():
    for name, found in network_stage().items():
        # One feature is the log of a difference near zero, where float32's rounding shows.
        np.testing.assert_allclose(found, PINNED["network"][name], atol=0.05, err_msg=name)


@pytest.mark.parametrize(("method", "least_db"), [("wiener-net", 22), ("wiener-nmf", 14)])
def test_the_wiener_methods_separate_well_blind(method, least_db):
    """Their sources mix back to the input whatever the variances are, so only the truth can judge them."""
    result = ubss.separate(MIXTURES, RATE, method=method)
    assert ubss.image_sdr(VOICES, EQ_29, result.sources, result.mixing).min() > least_db


def test_the_papers_quick_verdicts():
    results = ubss.reproduce(quick=True, jobs=1)
    assert {name: [c.verdict for c in result.claims] for name, result in results.items()} == PINNED[
        "verdicts"
    ]

"""Counting a pan-pot mix's sources where the peaks alone mislead."""

import numpy as np
import pytest

import ubss_core as ubss
from tools.training.coding import through_mp3
from ubss_core.mixing import column_audition
from ubss_core.mixing.counting import Tally
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.signals.directions import angles, random_matrix

RATE = 16_000
VOICES = SETS["speech"]


def panned(*degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def faint_voice(rng, down_db=12):
    left, right = rng.choice(SETS["music"], 2, replace=False)
    sources = ubss.load_sources([left, rng.choice(VOICES), right]) * [[1], [10 ** (-down_db / 20)], [1]]
    return panned(rng.uniform(10, 25), 45, rng.uniform(65, 80)) @ sources, 3


def six_voices(rng):
    return panned(*np.linspace(5, 85, 6) + rng.uniform(-3, 3, 6)) @ ubss.load_sources(
        rng.permutation(VOICES)
    ), 6


def eight_channels(rng):
    matrix = random_matrix(8, 8, rng) if rng.random() < 0.5 else rng.random((8, 8))
    return matrix @ ubss.load_sources(rng.choice(CLIPS, 8, replace=False), 4), 8


def tones(rng):
    return panned(20, 70) @ np.sin(2 * np.pi * rng.uniform(200, 1500, (2, 1)) * np.arange(3 * RATE) / RATE), 2


def coded(rng):
    return through_mp3(
        panned(15, 45, 75) @ ubss.load_sources(rng.permutation(VOICES)[:3]), RATE, 44_100, 64
    ), 3


def drifting(rng):
    moving, *still = ubss.load_sources(rng.permutation(VOICES)[:3])
    return panned(*np.linspace(10, 20, len(moving))) * moving + panned(45, 75) @ still, 3


def test_nine_in_ten_hard_scenes_are_counted_right_and_the_rest_say_so():
    wrong = []
    for make in (faint_voice, six_voices, eight_channels, tones, coded, drifting):
        for seed in range(5):
            mixtures, count = make(np.random.default_rng(seed))
            estimate = ubss.estimate_mixing(mixtures, RATE)
            if estimate.mixing.shape[1] != count:
                wrong.append((make.__name__, seed, estimate.mixing.shape[1], estimate.warnings))
                assert str(count) in "".join(estimate.warnings).partition("may be")[2], wrong[-1]
    assert len(wrong) <= 3, wrong


def test_a_source_that_makes_no_peak_is_missed_by_the_others_outputs(monkeypatch):
    matrix = panned(10, 35, 55, 80)
    mixtures, all_contenders = matrix @ ubss.load_sources(VOICES[:4], 4), column_audition.contenders
    assert not ubss.estimate_mixing(mixtures, RATE).warnings

    def without_the_second(modes):
        peaks = all_contenders(modes)
        return peaks[np.flatnonzero(angles(matrix[:, [0, 2, 3]], peaks.directions).min(axis=0) < 1)]

    monkeypatch.setattr(column_audition, "contenders", without_the_second)
    assert "3 sources were counted, but there may be 4." in ubss.estimate_mixing(mixtures, RATE).warnings[0]


@pytest.mark.parametrize(
    ("one_missing", "words"), [(True, None), (False, "4 sources were counted, but there may be 3.")]
)
def test_a_column_that_the_joint_fit_adds_is_doubted_unless_it_was_missed(one_missing, words):
    said = column_audition.Verdict(None, np.array([9, 9, 9, -9]), one_missing).tally(4).doubts()
    assert words in said[0] if words else not said


@pytest.mark.parametrize(
    ("odds", "words"),
    [
        ([9, 9, 9, -9], None),
        ([9, 9, 1, -9], "may be 2."),
        ([9, 9, 9, -1], "may be 4."),
        ([9, 9, 1, -1], "2 or 4"),
    ],
)
def test_a_close_call_names_the_other_counts(odds, words):
    said = Tally.of(np.array(odds), 3).doubts()
    assert words in said[0] if words else not said

"""Each lesson shows what it says."""

import numpy as np
import pytest

import ubss_core as ubss
from ubss_core.signals.directions import angles, closest_pair
from ubss_core.studio import detection, stages
from ubss_core.studio.lessons import LESSONS


class Seen:
    """What a student sees of one scene."""

    def __init__(self, settings, source):
        outcome, found = stages.run(settings), detection.detect(settings)
        self.outcome, self.truth, self.name = outcome, outcome.scene.mixing, outcome.names[source]
        self.sir, self.each = outcome.scores.sir, outcome.scores.source_sir
        self.heard = self.each[source]
        self.error = ubss.mixing_error(self.truth, outcome.separation.mixing)
        self.degrees = angles(self.truth, outcome.separation.mixing).diagonal()
        self.picked, self.loud = found.count(settings.epsilon), len(found.imaginary)
        self.alone = found.share_alone(settings.epsilon)
        self.dots = np.bincount(found.owners[: self.picked] + 1, minlength=5)[1:]


def seen(name):
    return [Seen(settings, LESSONS[name].source) for settings in LESSONS[name].scenes.values()]


def test_epsilon_too_small_loses_a_source_and_too_large_tilts_the_columns():
    right, small, large = seen("epsilon")
    assert right.name == "Car" and right.dots.min() > 0
    assert small.picked < 50 and small.dots.min() == 0 and small.outcome.warnings
    assert small.heard < right.heard - 10
    assert large.picked > 0.95 * large.loud and large.alone < 0.5
    assert large.error > 10 * right.error and 1 < large.degrees.max() < 8
    assert small.heard + 10 < large.heard < right.heard


def test_a_zero_first_entry_breaks_only_the_printed_estimator():
    mended, printed = seen("zero-entry")
    assert printed.name == "Male Italian" and printed.truth[0, 1] == 0
    assert printed.dots[1] == 0 and mended.dots[1] > 100
    assert printed.degrees[1] > 20 and mended.degrees.max() < 0.5
    assert printed.heard < 5 and mended.heard > 10


def test_nearly_parallel_columns_are_found_but_not_separated():
    apart, close = seen("parallel")
    assert closest_pair(close.truth) == (0, 1, pytest.approx(3, abs=0.1))
    assert close.degrees.max() < 0.3
    assert (close.each[:2] < apart.each[:2] - 4).all() and (close.each[2:] > 25).all()


def test_l1_punches_holes_in_flat_sources():
    learned, l1, blend = seen("sub-gaussian")
    assert l1.name == "Sine" and l1.sir < blend.sir < learned.sir - 4
    assert (np.abs(l1.outcome.separation.sources).min(axis=0) < 1e-6).all()
    assert ubss.kurtosis(l1.outcome.scene.sources[1]) == pytest.approx(-1.5, abs=0.05)
    assert ubss.kurtosis(l1.outcome.scores.matched[1]) > 0 > ubss.kurtosis(learned.outcome.scores.matched[1])
    assert (np.ravel(learned.outcome.separation.model.beta)[-4:-2] < 0).all()


def test_em_recovers_from_a_bad_start():
    usual, early, late = seen("bad-start")
    assert early.heard < 4 and late.sir == pytest.approx(usual.sir, abs=0.3)


def test_a_wider_epsilon_mends_the_matrix_in_noise_but_not_the_sound():
    clean, starved, widened = seen("noise")
    assert starved.picked < 60 and widened.picked > 1000
    assert widened.error < starved.error / 10
    assert widened.heard == pytest.approx(starved.heard, abs=1) and widened.heard < clean.heard - 3


def test_speech_is_sparsest_near_64_ms():
    best, short, long = seen("window")
    assert best.sir > max(short.sir, long.sir) + 3
    for window_ms in (32, 128):
        assert stages.run(LESSONS["window"].before.changed(window_ms=window_ms)).scores.sir < best.sir


def test_dense_music_starves_the_test():
    speech, music, fitted = seen("music")
    assert music.name == "Jazz" and music.dots[2] <= 3 and music.outcome.warnings
    assert 0.05 < music.picked / speech.picked < 0.15
    assert fitted.degrees[2] < 1 < music.degrees[2]
    assert fitted.sir < speech.sir - 2

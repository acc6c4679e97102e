"""Each lesson shows what it says."""

import numpy as np
import pytest

import ubss_core as ubss
from ubss_core.separators.determined import WINDOW_MS
from ubss_core.signals.directions import angles, closest_pair
from ubss_core.studio import detection, learning, stages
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


def runs_of(name):
    return [stages.run(settings) for settings in LESSONS[name].scenes.values()]


def test_ica_needs_a_channel_for_each_source():
    three, two, sparse = runs_of("ica")
    heard = LESSONS["ica"].source
    assert three.scores.source_sir.min() > 30
    assert two.order[heard] == -1 and two.scores.source_sir.max() < 7 and "2 outputs" in two.warnings[0]
    assert sparse.scores.source_sir[heard] > 8


def test_one_sample_of_delay_starves_the_test_and_defeats_any_real_matrix():
    together, apart, mended = runs_of("one-sample")
    np.testing.assert_allclose(np.abs(apart.scene.room.direct_sound().delays[1]) * 16_000, 1, atol=0.02)
    before, after, _ = (detection.detect(s).count(s.epsilon) for s in LESSONS["one-sample"].scenes.values())
    assert after < before / 10
    assert together.scores.sir > 30 and not together.warnings
    assert apart.scores.sir < 12 and apart.warnings and mended.scores.sir > apart.scores.sir + 6
    leaks = [spectrum(apart.scene.images[0] - apart.image(0)), spectrum(apart.scene.mixtures)]
    assert np.diff([in_band(leaks, hertz, 200) for hertz in (300, 1000, 4000)]).min() > 3


def spectrum(signals):
    return np.sum(np.abs(np.fft.rfft(signals)) ** 2, axis=0)


def in_band(spectra, hertz, width):
    """The first spectrum against the second in dB, for 8 s at 16 kHz."""
    error, whole = (each[round(8 * (hertz - width / 2)) : round(8 * (hertz + width / 2))] for each in spectra)
    return 10 * np.log10(error.sum() / whole.sum())


def test_aliasing_leaves_only_the_crossings_in_doubt():
    close, wide = runs_of("aliasing")
    first_wraps = [1 / (2 * np.abs(o.scene.room.direct_sound().delays).max()) for o in (close, wide)]
    assert first_wraps[0] > 8000 and first_wraps[1] == pytest.approx(220, abs=10)
    assert min(close.scores.sir, wide.scores.sir) > 17
    period = 1 / np.ptp(wide.scene.room.direct_sound().delays[1])
    columns = wide.scene.room.direct_sound().matrices(period * np.array([5, 5.25, 5.5]))
    crossing, *between = np.abs(np.sum(columns[..., 0].conj() * columns[..., 1], axis=1))
    assert crossing > 0.8 > between[0] > 0.1 > between[1]  # how alike the two voices look


def test_lone_bins_are_in_order_by_chance_until_they_are_repaired():
    tied, alone, repaired = runs_of("permutation")
    assert alone.scores.sir < 2.5 and alone.scores.sir + 3 < repaired.scores.sir < tied.scores.sir + 1
    rounds = learning.clustering_steps(LESSONS["permutation"].cases["Alone, then repaired"], {}).rounds
    assert rounds[0].share_in_order == pytest.approx(1 / 6, abs=0.07) and rounds[-1].share_in_order > 0.7


def test_a_matrix_for_each_bin_fails_as_the_echoes_outlast_its_window():
    dry, short, long, network = (outcome.scores.sir for outcome in runs_of("echoes"))
    assert WINDOW_MS == 192 and dry > short + 5 and short > long + 4 and network > long + 6


def test_a_song_is_defeated_by_its_centre_and_its_reverb():
    apart, centred, wide = runs_of("song")
    assert apart.names[1:3] == ("Drums", "Bass") and apart.scores.source_sir.min() > 12
    assert centred.scores.source_sir[1:3].max() < 7 and centred.scores.source_sir[[0, 3]].min() > 14
    assert wide.scores.source_sir.max() < 9

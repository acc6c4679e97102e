"""Edits to a scene, the cache and the code that pages show."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from tests.test_links import BRIEF, EDITED, ROOM, through_link
from ubss_core import InputError, Settings
from ubss_core.scenes import resizing
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import cache, editing, learning, snippets, stages


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(2, 8)), max_size=5))
def test_resizing_and_presets_always_give_a_usable_scene(steps):
    chosen = Settings()
    for kind, count in steps:
        if kind == 2:
            chosen = chosen.changed(**editing.preset(chosen, ("eq-29", "table-1", "random")[count % 3]))
            assert np.linalg.cond(chosen.matrix) < 5
        else:
            chosen = chosen.changed(
                **(resizing.with_channel_count, resizing.with_source_count)[kind](chosen, count)
            )
            assert np.shape(chosen.matrix)[kind] == count


def test_noise_is_at_the_snr_in_each_channel(speech):
    matrix = speech.mixing * [[1], [10], [0.1]]
    clean, noisy = matrix @ speech.sources, ubss.mix(speech.sources, matrix, snr_db=15)
    np.testing.assert_allclose(20 * np.log10(clean.std(axis=1) / (noisy - clean).std(axis=1)), 15, atol=0.1)


@pytest.mark.parametrize(
    "chosen",
    [
        BRIEF,
        EDITED,
        BRIEF.changed(true_matrix=True, method="oracle-mask"),
        BRIEF.changed(method="wiener-nmf", mixing_method="local-pca"),
        ROOM.changed(method="cacgmm"),
        ROOM.changed(method="duet"),
        ROOM.changed(method="l1", true_matrix=True),
        ROOM.changed(method="mask", mixing_method="local-pca"),
    ],
)
def test_the_code_on_a_page_gives_the_pages_numbers(chosen, capsys):
    outcome, names = stages.run(chosen), {}
    exec(snippets.separate(chosen), names)
    np.testing.assert_array_equal(names["result"].sources, outcome.separation.sources)
    assert float(capsys.readouterr().out) == pytest.approx(outcome.scores.sir, abs=1e-6)
    exec(snippets.detect(chosen), names := {})
    assert repr(names["estimate"].mixing) == repr(stages.estimate_matrix(chosen).mixing)
    if chosen.method == "ggd-mmse":
        exec(snippets.learn(chosen), names := {})
        np.testing.assert_array_equal(names["result"].model.beta, outcome.separation.model.beta)


@pytest.mark.parametrize("sources", ["speech", "sub- and super-Gaussian"])
def test_from_the_far_start_both_curves_travel_and_the_sound_improves(sources):
    usual = BRIEF.changed(**editing.with_set(BRIEF, sources))
    far = learning.from_far(usual, {})
    end = stages.run(far)
    beta, variance = end.separation.model.beta, end.separation.model.variance
    assert np.abs(beta[-1] - beta[0]).max() > 3 and np.abs(np.log2(variance[-1] / variance[0])).min() > 0.5
    assert end.scores.sir > stages.run(far.changed(n_iter=0)).scores.sir + 4
    assert end.scores.sir == pytest.approx(stages.run(usual).scores.sir, abs=1)


def test_a_stage_is_recomputed_only_for_settings_that_it_reads():
    assert stages.build_scene(BRIEF) is stages.build_scene(BRIEF.changed(epsilon=0.02))
    assert stages.estimate_matrix(BRIEF) is stages.estimate_matrix(BRIEF.changed(n_iter=3, method="l1"))
    known = BRIEF.changed(true_matrix=True, method="l1")
    assert stages.run(known) is stages.run(known.changed(epsilon=0.5, n_iter=1))
    assert stages.run(known) is not stages.run(known.changed(modulus=True))


def test_an_upload_is_not_served_from_the_cache_to_someone_without_it(speech):
    upload = Upload("mine.wav", speech.mixtures, 16_000)
    chosen = Settings().changed(**editing.with_recording(upload) | {"method": "l1"})
    outcome = stages.run(chosen, {upload.key: upload})
    assert outcome.scores is None and len(outcome.names) == 4
    for stage in stages.run, stages.estimate_matrix, stages.build_scene:
        with pytest.raises(InputError, match="doesn't travel"):
            stage(through_link(chosen))


def test_a_recording_opens_on_its_loudest_part():
    samples = np.pad(np.ones((2, 80_000)), [(0, 0), (13 * 8_000, 20_000)])
    assert editing.with_recording(Upload("late.wav", samples, 8_000))["start"] == 13


def test_the_cache_forgets_the_oldest_past_its_size():
    third = np.broadcast_to(np.uint8(0), cache.MAX_BYTES // 3)
    for name in "abcd":
        cache.remember(name, lambda: {"nested": (third,)})
    assert cache.remember("a", lambda: "again") == "again"
    assert cache.remember("d", lambda: "again") != "again"
    cache.forget_all()


def test_many_asking_at_once_compute_once():
    calls = []

    def compute():
        calls.append(time.sleep(0.05))
        return object()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: cache.remember("stampede", compute), range(8)))) == 1
    assert len(calls) == 1

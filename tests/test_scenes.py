"""Settings, links, scene files, edits, the cache and the code that pages show."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core import InputError, Settings
from ubss_core.scenes import links, resizing
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import cache, editing, learning, snippets, stages

STORED = Path(__file__).parent / "stored"
BRIEF = Settings().changed(seconds=1.5)
EDITED = BRIEF.changed(
    sources=["sounds/bell", "synthetic/sparse", "speech/male_italian"],
    matrix=[[1 / 3, 0, -0.5], [0.5, 1, 1e-5]],
    snr_db=40,
    seed=7,
    epsilon=0.03,
    window_ms=64,
    beta_init=[-0.5, 2, 9],
    variance_init=[1, 0.1, 3],
    per_band=True,
    compared=["l1"],
)
ROOM = EDITED.changed(room=LAYOUTS["spaced"].room(3))
VERSION_1 = json.loads((STORED / "scenes-v1.json").read_text())  # as ubss 1.0.0 wrote them


def through_link(chosen):
    return links.from_query(dict(parse_qsl(urlsplit(links.to_link("http://localhost/mix", chosen)).query)))


@pytest.mark.parametrize(
    "chosen",
    [
        Settings(),
        EDITED,
        ROOM,
        ROOM.changed(method="ggd-mmse", mixing_method="ssd"),
        ROOM.changed(recording="upload/1"),
        Settings().changed(recording="upload/1", method="ggd-mmse", mixing_method="ssd"),
    ],
)
def test_links_and_files_carry_every_setting(chosen):
    assert through_link(chosen) == links.from_json(links.to_json(chosen)) == chosen


def test_version_1_still_opens_and_its_defaults_hold():
    # Links leave the defaults out, so changing one would change what old links show.
    assert links.read_scene(STORED / "default-scene-v1.json") == links.from_query({"v": "1"})
    stored = links.from_query({"v": "1", "sources": "sounds/bell,sounds/car", "matrix": "1.0,0.5_0.0,-1.0"})
    assert stored.matrix == ((1, 0.5), (0, -1))


@pytest.mark.parametrize("stored", VERSION_1.values(), ids=VERSION_1)
def test_version_1_keeps_its_meaning(stored):
    linked = links.from_query(dict(parse_qsl(urlsplit(stored["link"]).query)))
    assert linked == links.from_json(json.dumps(stored["file"])) == through_link(linked)
    assert (
        linked.model_dump(mode="json", include=set(stored["file"]["settings"])) == stored["file"]["settings"]
    )


def test_in_version_2_a_recording_that_names_no_method_gets_the_best():
    assert links.from_query({"v": "2", "recording": "upload/1"}).method == "wiener-net"


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("epsilon", "0"),
        ("epsilon", "nan"),
        ("seconds", "1e9"),
        ("n_iter", "99999999"),
        ("window_ms", "1e12"),
        ("matrix", "1,2_3"),
        ("matrix", "1,x,1,1_0,1,2,3"),
        ("matrix", "_".join(["1,2,3,4"] * 500)),
        ("sources", ",".join(["sounds/bell"] * 9)),
        ("sources", "../../secret,sounds/bell"),
        ("method", "<b>"),
        ("beta_init", "-1,0,0,0"),
        ("epsilom", "1"),
        ("self", "1"),
        ("room", "1"),
        ("mixing_method", "onset-delays"),
        ("v", "3"),
    ],
)
def test_a_broken_link_names_its_field(field, text):
    with pytest.raises(InputError, match=f"^{field}:"):
        links.from_query({field: text})


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\xfe{", b"[" * 40_000, b"[]", b'{"format": "ubss-scene", "version": 2}', b" " * 10**6],
)
def test_a_broken_file_is_refused(content):
    with pytest.raises(InputError):
        links.from_json(content)


FIELDS = st.sampled_from(list(Settings.model_fields))
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)


@settings(max_examples=300)
@given(
    st.dictionaries(FIELDS, st.text("0123456789,_.-etrue", max_size=12), max_size=2),
    st.dictionaries(FIELDS | st.text(max_size=3), st.recursive(SCALARS, st.lists, max_leaves=8), max_size=2),
)
def test_any_link_or_file_gives_settings_that_travel_or_a_message(query, values):
    document = json.dumps({"format": "ubss-scene", "version": 1, "settings": values})
    for parse, given_text in (links.from_query, query), (links.from_json, document):
        parsed = None
        with suppress(InputError):
            parsed = parse(given_text)
        assert parsed is None or through_link(parsed) == parsed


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

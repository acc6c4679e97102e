"""Room scenes: their layouts, the methods that suit them, and their runs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from tests.rooms.making import RATE
from ubss_core.scenes import layouts, resizing, runs
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import SETS
from ubss_core.scenes.suiting import model_of, suitable_methods, with_method, with_model
from ubss_core.studio import stages

ROOM = ubss.Settings().changed(sources=SETS["speech"][:3], room=LAYOUTS["spaced"].room(3), seconds=2)
TWO_VOICES = ROOM.changed(sources=ROOM.sources[:2], room=LAYOUTS["spaced"].room(2).changed(reverberation=0))


@given(st.sampled_from(list(LAYOUTS)), st.integers(2, 8), st.integers(2, 8), st.integers(2, 8))
def test_every_preset_takes_any_number_of_sources_and_microphones(name, first, n_sources, n_channels):
    room = layouts.with_place_count(LAYOUTS[name].room(first), n_sources)
    assert len(set(room.sources)) == n_sources
    assert layouts.spacing_of(room) == pytest.approx(LAYOUTS[name].spacing, abs=1e-4)
    wide = layouts.with_spacing(room, 0.2)
    assert len(layouts.with_microphone_count(wide, n_channels).microphones) == n_channels


def test_spacing_and_distance_move_one_thing_each():
    room = LAYOUTS["phone"].room(3)
    moved = layouts.with_distance(layouts.with_spacing(room, 0.5), 1.5)
    assert (layouts.spacing_of(moved), layouts.distance_of(moved)) == pytest.approx((0.5, 1.5), abs=1e-3)
    np.testing.assert_allclose(moved.bearings(moved.sources), room.bearings(room.sources), atol=0.01)
    with pytest.raises(ubss.InputError, match="not inside the walls"):
        layouts.with_distance(room, 9)


@pytest.mark.parametrize("name", ["spaced", "crossed", "array"])
def test_the_direct_sound_is_what_the_simulator_gives_without_echoes(name):
    room = LAYOUTS[name].room(3).changed(reverberation=0)
    spectra = np.fft.rfft(room.responses(RATE), 4000)[..., 100:1200].T
    expected = room.direct_sound().matrices(4.0 * np.arange(100, 1200))
    np.testing.assert_allclose(spectra / spectra[:, :1], expected / expected[:, :1], rtol=0.04)


def test_each_kind_of_scene_starts_with_its_own_methods():
    assert (ROOM.kind, ROOM.method, ROOM.mixing_method) == ("room", "room-net", "onset-delays")
    back = ROOM.changed(**resizing.without_room(ROOM))
    assert (back.kind, back.method, np.shape(back.matrix)) == ("matrix", "ggd-mmse", (3, 3))
    assert ROOM.changed(**with_method(ROOM, "wiener-net")).mixing_method == "local-pca"
    assert ROOM.changed(**with_method(ROOM, "l1")).mixing_method == "onset-delays"


def test_methods_are_offered_where_they_suit():
    special = {"wiener-net", "room-net", "duet", "auxiva", "fastica"}
    for settings, expected in [
        (ubss.Settings(), {"wiener-net"}),
        (ubss.Settings().changed(matrix=np.eye(4) + 0.2), {"wiener-net", "fastica"}),
        (ROOM, {"room-net", "duet"}),
        (ROOM.changed(**resizing.with_channel_count(ROOM, 3)), {"room-net", "auxiva"}),
        (ROOM.changed(**with_model("panned")), {"wiener-net"}),
    ]:
        assert special & set(suitable_methods(settings)) == expected


@pytest.mark.parametrize("method", ["cacgmm", "mask", "duet", "auxiva", "oracle-mask"])
def test_a_rooms_run_is_in_the_true_order_and_scored_by_its_images(method):
    outcome = stages.run(TWO_VOICES.changed(method=method))
    truth, found = outcome.scene.images, np.array([outcome.image(i) for i in range(2)])
    np.testing.assert_allclose(
        outcome.scores.source_sir, ubss.sdr_of_images(truth, outcome.separation.images)
    )
    errors = np.sum((truth - found) ** 2, axis=(1, 2))
    np.testing.assert_allclose(outcome.scores.source_sir, 10 * np.log10(np.sum(truth**2, (1, 2)) / errors))
    assert outcome.scores.sir > 4  # an even split scores 3 dB


def test_found_delays_follow_their_sources_wherever_those_stand():
    swapped = ROOM.changed(room=ROOM.room.changed(sources=np.roll(ROOM.room.sources, 1, axis=0)))
    scene = stages.build_scene(swapped)
    found = runs.working_matrix(scene, stages.estimate_matrix(swapped))
    np.testing.assert_allclose(found.delays, runs.working_matrix(scene, None).delays, atol=3e-5)


def test_crossed_microphones_sources_are_ordered_by_their_gains():
    room = LAYOUTS["crossed"].room(3)
    gains = room.direct_sound().gains
    np.testing.assert_allclose(room.in_order(ubss.Delayed(gains[:, [2, 0, 1]], 0 * gains)).gains, gains)


def test_a_matrix_forced_on_a_room_fails_and_says_so():
    forced = stages.run(ROOM.changed(mixing_method="local-pca", method="l1"))
    assert "pan-pot" in forced.warnings[0]
    assert forced.scores.sir < stages.run(ROOM.changed(method="cacgmm")).scores.sir - 3


def test_a_recordings_model_is_the_one_that_the_library_chooses(speech):
    assert model_of(stages.build_scene(ROOM).mixtures, RATE) == "delayed"
    assert model_of(speech.mixtures, RATE) == "panned"

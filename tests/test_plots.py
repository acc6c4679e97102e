"""`ubss.plots`, and the numbers behind the figures of rooms and ICA."""

import numpy as np
import pytest
from plotly.graph_objects import Figure

import ubss_core as ubss
from tests.test_docs import examples
from ubss_core import plots
from ubss_core.base.paths import APP_ROOT
from ubss_core.plots.views import clustering, delays, steps, whitening
from ubss_core.scenes import runs
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.sources import SETS
from ubss_core.studio import stages

BRIEF = ubss.Settings().changed(seconds=1, n_iter=2, epsilon=0.05, compared=["l1", "pinv"])
ROOM = BRIEF.changed(sources=SETS["speech"][:3], room=LAYOUTS["sisec"].room(3), seconds=2)
DRY = ROOM.changed(room=LAYOUTS["spaced"].room(3).changed(reverberation=0))
NOISE = np.random.default_rng(0).standard_normal((2, 4000))

OF_ANY_SCENE = (
    "cloud picked_points purity em_curves densities learning_2006 ica_steps variances method_scores"
)
OF_ROOMS = "phases duet_histogram onset_votes masks ideal_masks source_order clustering_scores"
ARGUMENTS = (
    dict.fromkeys([*OF_ANY_SCENE.split(), "matrix_errors", "network_scores"], lambda: [BRIEF])
    | dict.fromkeys(OF_ROOMS.split(), lambda: [ROOM])
    | {
        "directions": lambda: [BRIEF.matrix],
        "floor_plan": lambda: [ROOM.room, ROOM.room.direct_sound()],
        "responses": lambda: [ROOM.room],
        "losses": lambda: [stages.diagnose(BRIEF.changed(method="pinv"))],
        "shapes": list,
        "solutions": list,
        "waveforms": lambda: [NOISE],
        "spectrograms": lambda: [NOISE, 16_000],
        "sweep": lambda: [ubss.sweep({"snr_db": [20, 30]}, BRIEF, methods=["pinv"], seeds=1, jobs=1)],
        "paper": lambda: ubss.reproduce("2009-fig8", quick=True, jobs=1).values(),
    }
)


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"as_plotly", "listening_test"}))
def test_every_figure_passes_plotlys_own_checks(name):
    drawn = getattr(plots, name)(*ARGUMENTS[name]())
    for figure in drawn if isinstance(drawn, list) else [drawn]:
        assert isinstance(figure, Figure) and figure.data


def test_the_manuals_example_runs_and_its_table_names_every_figure():
    exec(examples("docs/app.md", "python"), {})
    manual = (APP_ROOT / "docs" / "app.md").read_text("utf-8")
    assert [name for name in plots.__all__ if f"`{name}" not in manual] == ["as_plotly"]


def test_a_scene_of_arrays_draws_what_its_settings_do():
    scene = stages.build_scene(BRIEF)
    own = ubss.Scene(scene.mixtures, 16_000, scene.sources, BRIEF.matrix)
    np.testing.assert_array_equal(plots.cloud(own, epsilon=0.05).data[0].x, plots.cloud(BRIEF).data[0].x)
    recorded = ubss.Scene(stages.build_scene(ROOM).mixtures, 16_000)
    rings = [trace.x[0] for trace in plots.onset_votes(recorded, n_sources=3).data[1:]]
    np.testing.assert_allclose(sorted(rings), 1000 * np.sort(ROOM.room.direct_sound().delays[1]), atol=0.03)
    with pytest.raises(ubss.InputError, match="true images"):
        plots.source_order(recorded)
    with pytest.raises(ubss.InputError, match="about microphones"):
        plots.phases(BRIEF)


def test_a_lone_sources_phases_lie_on_its_true_line_and_duet_peaks_at_its_delay():
    view, truth = delays.pair_view(stages.build_scene(DRY), 1, 3), DRY.room.direct_sound()
    alone = view.loud.owners >= 0
    expected = 360 * view.loud.hertz[alone] * truth.delays[1, view.loud.owners[alone]]
    assert np.median(np.abs((view.loud.degrees[alone] - expected + 180) % 360 - 180)) < 6
    np.testing.assert_allclose(np.sort(view.peaks.delays[1]), np.sort(truth.delays[1]), atol=2e-5)


@pytest.mark.parametrize(("layout", "n_curves"), [("sisec", 2), ("phone", 2), ("array", 1)])
def test_a_sources_true_delays_point_at_it_on_the_floor_plan(layout, n_curves):
    room = LAYOUTS[layout].room(3)
    for place, own in zip(room.sources, room.direct_sound().delays.T, strict=True):
        curves = delays.loci(room, own)
        assert len(curves) == n_curves
        assert np.linalg.norm(np.vstack(curves) - place[:2], axis=1).min() < 0.1


def test_learn_shows_the_clustering_that_cacgmm_runs():
    scene = stages.build_scene(ROOM)
    rounds = clustering.watch(scene, stages.spatial_model(ROOM)).rounds
    assert rounds[-1].step.overall > rounds[0].step.overall + 0.5
    assert rounds[-1].step.overall == pytest.approx(
        stages.run(ROOM.changed(method="cacgmm")).scores.sir, abs=1
    )


def test_the_networks_last_stage_is_its_result():
    settings = BRIEF.changed(method="wiener-net")
    first, *_, last = steps.of_network(stages.build_scene(settings), stages.spatial_model(settings))
    assert first.overall + 1 < last.overall == pytest.approx(stages.run(settings).scores.sir, abs=0.01)


@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (3, 2)])
def test_whitening_then_the_turn_gives_fasticas_answer(shape):
    matrix = np.random.default_rng(1).standard_normal(shape)
    settings = BRIEF.changed(sources=SETS["speech"][: shape[1]], matrix=matrix, seconds=2, method="fastica")
    scene = runs.build_scene(settings)
    view = whitening.unmixing_of(scene, shape[1])
    for degrees in 0, 20, view.best_degrees:
        np.testing.assert_allclose(np.cov(view.at(degrees) @ scene.mixtures), np.eye(shape[1]), atol=1e-8)
    assert view.step(scene, view.best_degrees).overall == pytest.approx(
        runs.run(settings, scene).scores.sir, abs=0.1
    )
    assert view.degrees[view.negentropies.argmax()] == pytest.approx(view.best_degrees, abs=3)

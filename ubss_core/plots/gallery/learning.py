"""The figures of Learn and Geometry."""

from typing import Any

from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from ubss_core.base.errors import InputError
from ubss_core.nullspace.ggd import Ggd
from ubss_core.plots import clustering, geometry, learn, learn_2006, steps, whitening
from ubss_core.plots.gallery.common import Subject, as_plotly, opened, spatial_model
from ubss_core.plots.views.clustering import Clustering, Round, watch
from ubss_core.plots.views.geometry import SAMPLES, draw_trials, line_of
from ubss_core.plots.views.learning import history_2006, marginals, true_marginals
from ubss_core.plots.views.steps import of_network
from ubss_core.plots.views.whitening import unmixing_of
from ubss_core.scenes import runs
from ubss_core.scenes.matrices import table_1
from ubss_core.scenes.scene import Scene
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.panned import Panned


def em_curves(scene: Subject = None, **changes: Any) -> Figure:
    """β and σ² as EM runs (2009, Fig. 6). `beta_init` and `variance_init` set the start."""
    settings, built = opened(scene, changes | {"method": "ggd-mmse"})
    outcome = runs.run(settings, built)
    truth = true_marginals(settings, built, outcome.separation.model.unit)
    fitted = truth.fitted if truth else None
    return as_plotly(learn.curves(outcome.separation.model, fitted, outcome.names, settings.n_iter))


def densities(scene: Subject = None, **changes: Any) -> Figure:
    """Each source's histogram under the density that EM has learned after `n_iter` steps."""
    settings, built = opened(scene, changes | {"method": "ggd-mmse"})
    outcome = runs.run(settings, built)
    learned = outcome.separation.model
    shown = true_marginals(settings, built, learned.unit) or marginals(
        settings, outcome.separation.sources, built.sample_rate, learned.unit
    )
    return as_plotly(learn.densities(shown, learned.at(), outcome.names))


def shapes(beta: float = 2.0) -> Figure:
    """The generalized Gaussian of this β, beside the named ones (2009, Fig. 4)."""
    if not beta > -1:
        raise InputError(f"β must be above −1, not {beta:g}.", "beta")
    return as_plotly(learn.shapes(beta))


def learning_2006(scene: Subject = None, **changes: Any) -> list[Figure]:
    """Two figures of the 2006 method, batch by batch: its columns, and its exponents."""
    own = {"mixing_method": "natural-gradient", "method": "ggd-map"}
    settings, built = opened(scene, changes, Panned.kind)
    estimate = runs.estimate_matrix(settings.changed(**own), built)
    if estimate.detail is None:
        raise InputError(" ".join(estimate.warnings), "scene")
    columns, exponents, truth = history_2006(built, estimate)
    names = runs.source_names(built, columns.shape[2])
    return [
        as_plotly(learn_2006.directions(columns, truth, names)),
        as_plotly(learn_2006.exponents(exponents, names)),
    ]


def masks(scene: Subject, *, after: int = -1, **changes: Any) -> Figure:
    """The clustering's masks after a round, by default the last. `bins` may be "alone" or "repaired"."""
    _, view, now = _clustered(scene, after, changes)
    return as_plotly(clustering.masks(view, now.owners, "The masks"))


def ideal_masks(scene: Subject, **changes: Any) -> Figure:
    """The source that is truly loudest at each point."""
    _, view, _ = _clustered(scene, -1, changes, needs_images=True)
    assert view.ideal is not None
    return as_plotly(clustering.masks(view, view.ideal, "The truth, never seen"))


def source_order(scene: Subject, *, after: int = -1, **changes: Any) -> Figure:
    """The true source that each of the clustering's outputs holds in each bin."""
    _, view, now = _clustered(scene, after, changes, needs_images=True)
    assert now.holders is not None
    return as_plotly(clustering.order(view, now.holders, now.share_in_order))


def clustering_scores(scene: Subject, **changes: Any) -> Figure:
    """The SDR after each round."""
    built, view, now = _clustered(scene, -1, changes, needs_images=True)
    each, names = [one.step for one in view.rounds], runs.source_names(built, len(now.step.order))
    return as_plotly(steps.scores(each, len(each) - 1, names, built.measure, "Round"))


def network_scores(scene: Subject = None, **changes: Any) -> Figure:
    """The score after each stage of `wiener-net` or `room-net`; without truth, what each stage changes."""
    settings, built = opened(scene, changes)
    each = of_network(built, spatial_model(settings, built))
    if not each:
        raise InputError("With a channel for each source, no network is needed. Add a source.", "scene")
    if not built.truth:
        return as_plotly(steps.changes(each, len(each) - 1))
    names = runs.source_names(built, len(built.truth))
    return as_plotly(steps.scores(each, len(each) - 1, names, built.measure, "Stage"))


def ica_steps(scene: Subject = None, *, degrees: float | None = None, **changes: Any) -> list[Figure]:
    """Four figures: the channels, whitened, turned by `degrees` or as FastICA does, and the negentropy."""
    settings, built = opened(scene, changes)
    view = unmixing_of(built, settings.count, settings.seed)
    turn = view.best_degrees if degrees is None else degrees
    names = runs.source_names(built, settings.count or 0)
    return [
        *map(as_plotly, whitening.steps(view, turn, built.mixing, names)),
        as_plotly(whitening.negentropy(view, turn)),
    ]


def solutions(beta: ArrayLike = 2.0, variance: ArrayLike = (1, 1, 1), sample: int = 19) -> list[Figure]:
    """Geometry's three figures (2009, Fig. 2): source space, the posterior on the line, and the scores."""
    if sample not in range(1, SAMPLES + 1):
        raise InputError(f"The sample is a whole number from 1 to {SAMPLES}.", "sample")
    trials = draw_trials(table_1(3), Ggd.of(beta, variance))
    line = line_of(trials, sample - 1)
    return list(
        map(as_plotly, (geometry.source_space(line), geometry.posterior(line), geometry.scores(trials.sirs)))
    )


def _clustered(
    scene: Subject, after: int, changes: dict[str, Any], needs_images: bool = False
) -> tuple[Scene, Clustering, Round]:
    settings, built = opened(scene, changes, Delayed.kind)
    if needs_images and built.images is None:
        raise InputError("This figure needs the true images. Give a room, or a Scene with `images`.", "scene")
    view = watch(built, spatial_model(settings, built), settings.bins)
    if after not in range(-1, len(view.rounds)):
        raise InputError(f"There are rounds 0 to {len(view.rounds) - 1}.", "after")
    return built, view, view.rounds[after]

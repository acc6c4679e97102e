"""The permutation problem: bins that are fitted alone number the sources differently, and its classic repair.

A voice starts and stops in all its bins at once. So the masks of one source rise and fall together, and each
bin can be renumbered to agree with the others (after Sawada, Araki & Makino 2011).
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.separators.room.clustering import (
    LEAST_WEIGHT,
    NARROWEST_HZ,
    Clusters,
    Fitter,
    Points,
    neighbours_mean,
    tied_fit,
)
from ubss_core.spatial.models import RoomModel

FIRST_BAND_HZ = 100  # the bins whose mean is the first thing to agree with
START_HZ = 1000  # they lie around here, where voices are loud and their directions distinct
FLAT = 1e-6  # a mask that varies less says nothing


def lone_fit(points: Points, room: RoomModel, hertz: Array, rounds: int) -> Iterator[Clusters]:
    """As `tied_fit`, but each bin starts at random and sees no other. Only the count is read from `room`."""
    n_bins, n_channels, _ = points.whitened.shape
    real, imaginary = np.random.default_rng(0).standard_normal((2, n_bins, n_channels, room.shape[1]))
    clusters = Clusters.along(points, (real + 1j * imaginary).astype(points.whitened.dtype))
    yield clusters
    for _ in range(rounds):
        clusters = clusters.refitted(points, clusters.posteriors.mean(axis=2, keepdims=True) + LEAST_WEIGHT)
        yield clusters


def repaired_fit(points: Points, room: RoomModel, hertz: Array, rounds: int) -> Iterator[Clusters]:
    """The end of `lone_fit`, then each pass of the repair.

    In the first half, a band that agrees grows outwards. In the second, each bin follows its neighbours.
    """
    clusters = deque(lone_fit(points, room, hertz, rounds), maxlen=1).pop()
    yield clusters
    from_start = np.abs(hertz - min(START_HZ, hertz[-1] / 2))
    agreed = from_start == from_start.min()
    for reach in np.geomspace(FIRST_BAND_HZ / 2, hertz[-1], rounds // 2):
        courses = _courses(clusters)
        wanted = np.broadcast_to(courses[agreed].mean(axis=0), courses.shape)
        agreed = from_start <= reach
        clusters = _renumbered(clusters, courses @ wanted.mT, agreed)
        yield clusters
    for width_hz in np.geomspace(hertz[-1] / 2, NARROWEST_HZ, rounds - rounds // 2):
        courses = _courses(clusters)
        wanted = neighbours_mean(courses, round(width_hz / (hertz[1] - hertz[0])))
        clusters = _renumbered(clusters, courses @ wanted.mT, agreed)
        yield clusters


FITTERS: dict[str, Fitter] = {"tied": tied_fit, "alone": lone_fit, "repaired": repaired_fit}


def fit_named(bins: str) -> Fitter:
    if bins not in FITTERS:
        raise InputError(f"bins must be one of {', '.join(FITTERS)}, not {bins!r}.", "bins")
    return FITTERS[bins]


def _courses(clusters: Clusters) -> Array:
    """Each mask over time, with no mean and a length of 1, so that products are correlations."""
    centred = clusters.posteriors - clusters.posteriors.mean(axis=2, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=2, keepdims=True) + FLAT)


def _renumbered(clusters: Clusters, likeness: Array, chosen: Array) -> Clusters:
    """The chosen bins (bins,) in their best order. likeness: of each class to each output, (bins, M, M)."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only the repair needs it

    n_bins, n_sources, _ = likeness.shape
    orders = np.tile(np.arange(n_sources), (n_bins, 1))
    for index in np.flatnonzero(chosen):
        orders[index] = linear_sum_assignment(likeness[index].T, maximize=True)[1]
    each = np.arange(n_bins)[:, None], orders
    return Clusters(clusters.shapes[each], clusters.posteriors[each], clusters.distances[each])

"""Calls a user's function, checks what it returns, and puts that into the pipeline's terms."""

from functools import partial
from inspect import signature, unwrap
from typing import Any

import numpy as np

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.base.errors import InputError
from ubss_core.methods import PANNED, Method
from ubss_core.mixing.base import MixingEstimate, Observation
from ubss_core.plugins.failures import explained
from ubss_core.separators.running import ROOM_PIECES
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.recording import Recording
from ubss_core.spatial.delayed import Delayed
from ubss_core.spatial.full_rank import FullRank
from ubss_core.spatial.images import DenseImages, PannedImages
from ubss_core.spatial.models import SpatialModel, as_spatial
from ubss_core.spatial.panned import Panned
from ubss_core.spatial.projecting import directions_of, fitted_filters, fitted_gains

LARGEST_GAIN = 1e12  # far past any choice of units, and short of where squares overflow in float32


def run_own_estimator(method: Method, observation: Observation, **options: Any) -> MixingEstimate:
    mixtures, rate, count = observation.mixtures, observation.sample_rate, observation.n_sources
    window_ms = 1000 * observation.stft.size / rate
    offered = {"seed": observation.seed, "progress": observation.progress, "window_ms": window_ms}
    found = _call(method, "mixing_method", (mixtures.astype(float), rate, count), offered, options)
    if isinstance(found, Delayed) == (method.models == PANNED) or isinstance(found, FullRank):
        raise InputError(
            f"{method.name} returned a {type(found).__name__}. An estimator returns a matrix, or a Delayed "
            f'if it is named with @ubss.estimator("{method.name}", rooms=True).',
            "mixing_method",
        )
    try:
        spatial = as_spatial(found, len(mixtures), count)
    except InputError as error:
        raise InputError(
            f"{method.name} returned a result that can't be used. {error}", "mixing_method"
        ) from None
    if isinstance(spatial, Panned):  # only a column's direction counts, and its squares must not overflow
        return MixingEstimate(spatial.matrix / np.abs(spatial.matrix).max(axis=0))
    return MixingEstimate(spatial)


def run_own_separator(
    method: Method,
    recording: Recording,
    spatial: SpatialModel | None,
    n_sources: int,
    in_room: bool,
    offered: dict[str, Any],
    options: dict[str, Any],
) -> tuple[PannedImages | DenseImages, SpatialModel]:
    """The images and their spatial model. `offered` goes to a function that has parameters of those names.

    The function sees the whole recording at once: in blocks, its sources could change places.
    """
    mixtures, rate = recording.mixtures, recording.sample_rate or PAPER_RATE
    offered = offered | {"n_sources": n_sources}
    third: Any = n_sources
    if not method.takes_count:
        third = spatial.matrix.copy() if isinstance(spatial, Panned) else spatial
    returned = _call(method, "method", (mixtures.astype(float), rate, third), offered, options)
    signals = _checked(method.name, returned, n_sources, mixtures)

    if in_room:
        images = signals if signals.ndim == 3 else fitted_filters(signals, mixtures, rate)
        if spatial is None or method.takes_count:
            spatial = FullRank.of(fitting_excerpt(images, ROOM_PIECES), rate)
        return DenseImages(images), spatial
    if spatial and not method.takes_count:
        assert isinstance(spatial, Panned)
        return DenseImages(signals) if signals.ndim == 3 else PannedImages(spatial.matrix, signals), spatial

    # It was told only the count, so its outputs say where each of them sits.
    matrix = directions_of(signals) if signals.ndim == 3 else fitted_gains(signals, mixtures)
    if isinstance(spatial, Panned):
        order = metrics.pair_columns(spatial.matrix, matrix)
        matrix, signals = matrix[:, order], signals[order]
    if signals.ndim == 3:
        return DenseImages(signals), Panned(matrix)
    lengths = np.linalg.norm(matrix, axis=0)
    if isinstance(spatial, Panned):
        lengths = np.copysign(lengths, np.sum(spatial.matrix * matrix, axis=0))
    matrix = matrix / np.where(lengths, lengths, 1)  # unit columns, as every estimator gives
    return PannedImages(matrix, (lengths[:, None] * signals).astype(signals.dtype)), Panned(matrix)


def _call(
    method: Method, field: str, arguments: tuple[Any, ...], offered: dict[str, Any], options: dict[str, Any]
) -> Any:
    function = method.load()
    further = list(signature(function).parameters)[len(arguments) :]
    wanted = {name: value for name, value in offered.items() if name in further}
    try:
        return function(*arguments, **wanted, **options)
    except (Exception, SystemExit) as error:
        written = unwrap(function.func if isinstance(function, partial) else function)
        file = getattr(getattr(written, "__code__", None), "co_filename", "")
        raise InputError(f"{method.name} failed: {explained(error, file)}", field) from error


def _checked(name: str, returned: Any, n_sources: int, mixtures: Array) -> Array:
    """Sources (M, n) or images (M, m, n), in a new array of the mixtures' type."""
    shapes = (n_sources, mixtures.shape[1]), (n_sources, *mixtures.shape)
    expected = f"It must return sources shaped {shapes[0]}, or images shaped {shapes[1]}."
    try:
        signals = np.asarray(returned)
    except (ValueError, TypeError, RuntimeError):
        raise InputError(f"{name} returned what makes no one NumPy array. {expected}", "method") from None
    if signals.dtype.kind == "c":
        raise InputError(f"{name} returned complex numbers. Is an inverse STFT missing? {expected}", "method")
    if signals.dtype.kind not in "fiu":
        what = "nothing" if returned is None else f"a {type(returned).__name__} that isn't numbers"
        raise InputError(f"{name} returned {what}. {expected}", "method")
    if signals.shape not in shapes:
        hint = " Is it transposed?" if signals.shape[::-1] in shapes else ""
        raise InputError(f"{name} returned the shape {signals.shape}. {expected}{hint}", "method")
    if not np.isfinite(signals).all():
        raise InputError(f"{name} returned NaN or infinity. Look for a division by zero.", "method")
    if float(np.abs(signals).max()) > LARGEST_GAIN * float(np.abs(mixtures).max()):
        raise InputError(
            f"{name} returned values over {LARGEST_GAIN:g} times the input's. Has it diverged?", "method"
        )
    return signals.astype(mixtures.dtype)

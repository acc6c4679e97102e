"""The minimum of Σ|s_i|^p_i subject to A s = x, with an exponent for each source (2006, eq. 14).

With no exponent above 1 the minimum lies on a basis. With one dimension to search, the line is split at
the zero crossings. Both are global. Otherwise Newton's method finds it if the cost is convex; only
exponents on both sides of 1 in a wider nullspace can end in a local minimum.
"""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.blocks import in_spans
from ubss_core.subspace import Subspace, sparsest

HALVINGS = 30
GRID = (1 - np.cos(np.linspace(0, np.pi, 18))) / 2  # across an interval, densest at the kinks that end it
NEWTON_STEPS = 36
SMOOTHING = np.geomspace(0.3, 1e-6, NEWTON_STEPS)  # of the kinks, relative to the point's size
TINY = 1e-100


def lp_cost(sources: Array, exponents: Array) -> Array:
    """Sources (M, ...) and exponents (M,) -> (...)."""
    return np.sum([np.abs(row) ** p for row, p in zip(sources, exponents.tolist(), strict=True)], 0)  # eq. 15


def minimum_lp(mixtures: Array, mixing: Array, exponents: Array) -> Array:
    """Real points (m, points), a matrix (m, M) of full row rank and exponents (M,) -> (M, points)."""
    space = Subspace.of(mixing)
    n_sources, n_free = space.nullspace.shape
    if n_free == 0 or exponents.max() <= 1:
        return sparsest(mixtures, mixing, exponents)

    def solve(points: Array) -> Array:
        start = space.pseudo_inverse @ points
        if n_free == 1:
            return _along_line(start, space.nullspace[:, 0], exponents)
        found = [_descend(start, space.nullspace, exponents)]
        if exponents.min() <= 1:  # a minimum on a basis is found exactly this way
            found.append(sparsest(points, mixing, exponents))
        if exponents.min() < 1:
            found.append(_descend(found[1], space.nullspace, exponents, SMOOTHING / 30))
        return _cheapest(np.stack(found, axis=1), exponents)

    return in_spans(solve, mixtures, 4 * n_sources)


def newton_step(nullspace: Array, gradient: Array, curvature: Array) -> Array:
    """-V (Vᵀ diag(curvature) V)⁻¹ Vᵀ gradient at each point: V is (M, d), the rest (M, points)."""
    n_sources, n_free = nullspace.shape
    pairs = (nullspace[:, :, None] * nullspace[:, None, :]).reshape(n_sources, n_free**2)
    hessian = (pairs.T @ curvature).reshape(n_free, n_free, curvature.shape[1])
    latent = nullspace.T @ gradient
    # Elimination across all points at once is many times faster than LAPACK on such small systems.
    for k in range(n_free):
        row = hessian[k, k + 1 :] / hessian[k, k]
        hessian[k + 1 :, k + 1 :] -= hessian[k + 1 :, k, None] * row
        latent[k + 1 :] -= row * latent[k]
    for k in reversed(range(n_free)):
        latent[k] -= np.sum(hessian[k, k + 1 :] * latent[k + 1 :], axis=0)
        latent[k] /= hessian[k, k]
    return np.dot(-nullspace, latent)


def _cheapest(candidates: Array, exponents: Array) -> Array:
    """(M, candidates, points) -> (M, points)."""
    best = lp_cost(candidates, exponents).argmin(axis=0)
    return candidates[:, best, np.arange(len(best))]


def _along_line(start: Array, direction: Array, exponents: Array) -> Array:
    """The global minimum on each line start (M, points) + z × direction (M,)."""
    moves = np.abs(direction) > 1e-12
    crossings = -start[moves] / direction[moves, None]
    kinks = np.sort(crossings, axis=0)  # beyond the outermost, every term rises

    def at(latent: Array) -> Array:
        return start[:, None] + direction[:, None, None] * latent

    low, high = kinks[:1], kinks[-1:]
    if exponents.min() < 1:  # not convex: bracket a dip in every interval
        low, width = kinks[:-1], np.diff(kinks, axis=0)
        dip = np.argmin([lp_cost(at(low + share * width), exponents) for share in GRID[1:-1]], axis=0)
        low, high = low + GRID[dip] * width, low + GRID[dip + 2] * width
    middle, reach = (low + high) / 2, (high - low) / 2
    powers, gains = exponents[moves].tolist(), (exponents * np.abs(direction) ** exponents)[moves]
    # A source that barely moves crosses zero far away, which widens the bracket.
    for _ in range(HALVINGS + int(-np.log2(np.abs(direction[moves]).min()))):
        slope = np.zeros_like(middle)
        for crossing, p, gain in zip(crossings, powers, gains, strict=True):
            offset = middle - crossing
            slope += np.copysign(gain if p == 1 else gain * (np.abs(offset) + TINY) ** (p - 1), offset)
        reach /= 2
        middle -= np.copysign(reach, slope)
    candidates = at(np.concatenate([crossings, middle]))
    candidates[np.flatnonzero(moves), np.arange(len(crossings))] = 0  # exactly, for the sake of p < 1
    return _cheapest(candidates, exponents)


def _descend(start: Array, nullspace: Array, exponents: Array, smoothing: Array = SMOOTHING) -> Array:
    """Damped Newton steps on Σ(s² + ε²)^(p/2) as ε shrinks, from start (M, points)."""
    p = exponents[:, None]
    size = np.abs(start).max(axis=0) + 1e-20
    sources, pace = start.copy(), np.ones(start.shape[1])
    for share in smoothing:
        blur = (share * size) ** 2
        squares = sources**2 + blur
        terms = squares ** (p / 2)
        weights = p * terms / squares
        # Below p = 2 this is the reweighted norm of eq. 17, which bounds the cost from above.
        curvature = weights * np.maximum(p - 1, 1)
        curvature += 1e-12 * curvature.max(axis=0)
        trial = sources + pace * newton_step(nullspace, weights * sources, curvature)
        better = np.sum((trial**2 + blur) ** (p / 2), axis=0) <= terms.sum(axis=0)
        sources = np.where(better, trial, sources)
        pace = np.where(better, np.minimum(pace * 1.5, 1.8), pace / 3)
    return sources

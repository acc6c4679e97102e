"""Columns for sources that never sound alone, as in dense music.

Independent sources give each tile of the TF plane the covariance A·diag(v)·Aᵀ, with its own variances v.
A covariance has m(m+1)/2 entries, so with fewer sources than that the tiles constrain A however much
the sources overlap. This fits that model by maximum likelihood, with Fisher scoring:

    Σ_j = A diag(v_j) Aᵀ + N_j                               tile j's model, with the background N
    misfit = mean_j (tr(Σ_j⁻¹ C_j) − log det(Σ_j⁻¹ C_j) − m) / 2    against its measured covariance C_j
    v_ji ← v_ji (aᵢᵀ Σ⁻¹ C Σ⁻¹ aᵢ) / (aᵢᵀ Σ⁻¹ aᵢ)            the variances, for given columns
    A ← A + I⁻¹ ∇,  with ∇aᵢ = Σ_j v_ji Σ⁻¹ (C − Σ) Σ⁻¹ aᵢ   the columns, where I is Fisher's information
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.mixing.base import Observation
from ubss_core.mixing.peaks import DISTINCT_DEGREES, SURE, Peaks
from ubss_core.mixing.points import spectrum
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.directions import angles, closest_pair, unit_columns
from ubss_core.signals.stft import Stft

BLURRED_DEGREES = 4.0  # a peak of vaguer votes than this came from impure points, which bias it
FURTHEST_DEGREES = 10.0  # a fit that moves a voted column further has jumped to another source
GAIN, LEAST_GAIN = (
    1.5,
    0.01,
)  # a new column must cut the misfit by this factor and amount; a needless one, 1.1
WINDOW_MS = 128  # resolves partials, so that the sources' levels differ from tile to tile
TILE_BINS, TILE_FRAMES = 3, 10  # one partial of one note: 60 real points, enough for a covariance
TOP_HZ = 8000  # above this, lossy codecs blend the channels
LOUDEST_SHARE = 0.35  # quieter tiles are mostly background
MAX_TILES, MIN_TILES = 1500, 100  # more only cost time; with fewer, any column seems to help
FLOOR = 1e-4  # of a tile's power, added in every direction so that no covariance is singular
NOISY = 0.25  # the background's share of a typical loud tile, above which voted columns are left alone
ROUNDS = 8  # scoring steps; near the optimum, each one about squares the error
LONGEST_STEP = 0.15  # radians: the step is only trusted nearby
DAMPING = 0.005  # a source that is silent in a tile would make its information singular
RANDOM_TRIALS = 300  # directions tried for a missing column, besides the tiles' own axes


def improved(peaks: Peaks, observation: Observation, rng: np.random.Generator) -> Peaks:
    """Refit the columns that only impure points voted for, and add any that the covariances call for."""
    m, sure = len(peaks.directions), peaks.sureness >= SURE
    most = min(observation.n_sources or limits.MAX_SOURCES, max(m, m * (m + 1) // 2 - 2))  # identifiable
    columns, free = peaks.directions[:, sure], peaks.widths[sure] > BLURRED_DEGREES
    needed = 0 < len(free) < most or (len(free) == most and free.any())
    if not needed or (tiles := Tiles.of(observation)) is None:
        return peaks
    # Noise blurs votes without biasing them, so then they are better left alone.
    free &= np.median(np.einsum("jaa->j", tiles.background)) < NOISY
    if free.any() and _distinct(refitted := tiles.refined(columns, free), columns):
        columns = refitted
    misfit, spare = tiles.misfit(columns), peaks.directions[:, ~sure]
    while len(free) < most:
        start = np.column_stack([columns, tiles.missing_column(columns, rng)])
        grown = tiles.refined(start, np.append(free, True))
        if not _distinct(grown, columns) or misfit < GAIN * (less := tiles.misfit(grown)) + LEAST_GAIN:
            break
        columns, free, misfit = grown, np.append(free, True), less
        if spare.size:  # it takes the place of the doubtful column nearest to it
            spare = np.delete(spare, angles(spare, grown[:, -1:]).argmin(), axis=1)
    sureness = np.append(peaks.sureness[sure], np.full(len(free) - sure.sum(), SURE))
    count = len(free) + spare.shape[1]
    return Peaks.padded(np.hstack([columns, spare]), sureness, peaks.widths[sure], count, rng)


def _distinct(columns: Array, before: Array) -> bool:
    """Whether the fit kept its columns apart and the earlier ones near where they were."""
    moved = angles(before, columns).diagonal().max()
    return bool(closest_pair(columns)[2] > 2 * DISTINCT_DEGREES and moved < FURTHEST_DEGREES)


@dataclass(frozen=True)
class Tiles:
    covariances: Array  # (J, m, m) of the loud tiles, each over its own power
    background: Array  # (J, m, m) the quietest tiles' covariance, on each tile's scale: it stands for noise

    @classmethod
    def of(cls, observation: Observation) -> "Tiles | None":
        """None if the recording is too short."""
        excerpt = (fitting_excerpt(observation.mixtures) / observation.level).astype(np.float32)
        stft = Stft.of(observation.sample_rate, WINDOW_MS)
        plane = spectrum(excerpt, stft)[:, stft.frequencies(observation.sample_rate) < TOP_HZ]
        m, rows, columns = len(plane), plane.shape[1] // TILE_BINS, plane.shape[2] // TILE_FRAMES
        cut = plane[:, : rows * TILE_BINS, : columns * TILE_FRAMES]
        cut = cut.reshape(m, rows, TILE_BINS, columns, TILE_FRAMES).transpose(1, 3, 0, 2, 4)
        points = cut.reshape(rows * columns, m, TILE_BINS * TILE_FRAMES).view(np.float32)
        covariances = (points @ points.mT).astype(float)
        power = np.einsum("jaa->j", covariances)
        order = np.argsort(-power, kind="stable")[: np.count_nonzero(power)]
        loud = order[: int(LOUDEST_SHARE * len(order))]
        if len(loud) < MIN_TILES:
            return None
        loud = loud[:: ceil(len(loud) / MAX_TILES)]
        scale, floor = power[loud, None, None], FLOOR * np.eye(m)
        noise = covariances[order[-len(order) // 4 :]].mean(axis=0)
        return cls(covariances[loud] / scale + floor, noise / scale + floor)

    def misfit(self, mixing: Array) -> float:
        """The mean Kullback-Leibler divergence of the tiles from the best model with columns (m, M)."""
        ratios = np.linalg.solve(self._model(mixing, self._variances(mixing)), self.covariances)
        return float(np.mean(np.einsum("jaa->j", ratios) - np.linalg.slogdet(ratios)[1]) - len(mixing)) / 2

    def missing_column(self, mixing: Array, rng: np.random.Generator) -> Array:
        """The direction (m,) along which the tiles most exceed what the columns (m, M) explain."""
        precision = np.linalg.inv(self._model(mixing, self._variances(mixing)))
        excess = precision @ self.covariances @ precision
        m = len(mixing)
        axes = np.linalg.eigh(self.covariances[:: len(excess) // MIN_TILES])[1][..., -1].T
        trials = np.hstack([axes, unit_columns(rng.standard_normal((m, RANDOM_TRIALS)))])
        outer = (trials[:, None] * trials).reshape(m * m, -1)
        # With r = uᵀΣ⁻¹CΣ⁻¹u / uᵀΣ⁻¹u, a source along u would raise a tile's log-likelihood by r − 1 − log r.
        ratios = np.maximum(excess.reshape(-1, m * m) @ outer / (precision.reshape(-1, m * m) @ outer), 1)
        return trials[:, np.log1p(ratios - 1 - np.log(ratios)).sum(axis=0).argmax()]

    def refined(self, mixing: Array, free: Array) -> Array:
        """Unit columns (m, M) after fitting those marked in `free` (M,)."""
        variances = self._variances(mixing)
        for _ in range(ROUNDS):
            step = self._step(mixing, variances, free)
            mixing = unit_columns(mixing + step / max(np.linalg.norm(step, axis=0).max() / LONGEST_STEP, 1))
            variances = self._variances(mixing, variances, 3)
        return mixing

    def _model(self, mixing: Array, variances: Array) -> Array:
        return np.tensordot(variances, mixing[:, None] * mixing, (1, 2)) + self.background

    def _variances(self, mixing: Array, start: Array | None = None, rounds: int = 10) -> Array:
        """Each source's variance in each tile (J, M), by multiplicative updates."""
        variances = np.ones((len(self.background), mixing.shape[1])) if start is None else start
        for _ in range(rounds):
            filters = np.linalg.inv(self._model(mixing, variances)) @ mixing
            heard = np.einsum("jai,jai->ji", filters, self.covariances @ filters)
            variances = variances * heard / np.einsum("jai,ai->ji", filters, mixing)
        return variances

    def _step(self, mixing: Array, variances: Array, free: Array) -> Array:
        """A scoring step for the columns (m, M), with the log-variances eliminated by a Schur complement."""
        model, size = self._model(mixing, variances), mixing.size
        precision, scales = np.linalg.inv(model), np.sqrt(variances)
        images = mixing * scales[:, None]
        filters = precision @ images
        overlaps = images.mT @ filters
        residual = precision @ (self.covariances - model) @ precision @ images
        # Fisher's information between the columns' entries: tr(Σ⁻¹ ∂Σ Σ⁻¹ ∂Σ) / 2, summed over the tiles.
        slopes = scales[:, :, None, None] * filters[:, None]
        information = np.einsum(
            "jik,jab->iakb", overlaps * scales[:, None] * scales[..., None], precision, optimize=True
        )
        information += np.einsum("jiak,jkbi->iakb", slopes, slopes, optimize=True)
        # The variances would follow any move of the columns. What they absorb is taken out.
        coupling = (slopes * overlaps[:, :, None]).reshape(len(model), size, -1)
        carried = coupling @ np.linalg.inv(overlaps**2 / 2 + DAMPING * np.eye(mixing.shape[1]))
        information = information.reshape(size, size) - np.tensordot(carried, coupling, ([0, 2], [0, 2]))
        gradient = np.einsum("jai,ji->ia", residual, scales).ravel()
        gradient -= np.einsum("jpk,jk->p", carried, np.einsum("jai,jai->ji", images, residual) / 2)
        # Only turning a free column counts; its length is the variances' business.
        tangents = np.eye(len(mixing)) - np.einsum("ai,bi->iab", mixing, mixing)
        turns = np.einsum("iab,ik->iakb", tangents, np.diag(free)).reshape(size, size)
        step = np.linalg.solve(turns @ information @ turns + np.eye(size), turns @ gradient)
        return step.reshape(-1, len(mixing)).T

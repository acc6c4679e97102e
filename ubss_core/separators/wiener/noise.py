"""Steady noise that each channel has of its own, estimated blindly.

Whatever a source brings, its own hiss included, reaches several channels and makes them correlated. So where
the quietest moments of a band are uncorrelated between the channels, they hold the channels' noise.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import SineStft

WINDOW_MS = 32
TILE_BINS, TILE_FRAMES = 8, 6  # 250 Hz by 0.1 s: short enough for a gap between words
QUIETEST_SHARE = 0.15  # of a band's tiles
SELECTION_BIAS = 1.15  # the quietest tiles of pure noise fall this far short of its mean
FEWEST_TILES = 3  # in a band; fewer would be uncorrelated or not by chance
EMPTY = 1e-6  # of the mean power: digital silence, or a band that a codec has removed
UNEVENNESS = 0.1  # how far a band's scaled covariance may be from the identity; chance gives about 0.04
REACH_MARGIN = 2  # over the most that the sources could put on an axis
FEWEST_BANDS = 3  # for a trend
PINK = -1.0  # the steepest trend. Sources' own floors fall faster, and too little noise is the safer error.
TREND_MARGIN = 1.6  # 2 dB
SOME_BANDS, MOST_BANDS = 0.25, 0.6  # the share that must show the noise; more if the sources could mimic it
MIMICRY = 0.1  # the relative error within which they could
GREATEST_SHARE = 0.9  # of the recording. If hardly anything rises above the floor, it is the sources.
HARMLESS = 1e-4  # of the sources' power, after the matrix is undone


@dataclass(frozen=True)
class Noise:
    """Its covariance at a frequency is `covariance` times the spectrum there."""

    covariance: Array  # (m, m)
    hertz: Array  # (bands,)
    spectrum: Array  # (bands,) the power of an STFT coefficient

    def through(self, matrix: Array) -> "Noise":
        """In the channels that a matrix (k, m) makes of these."""
        return Noise(matrix @ self.covariance @ matrix.T, self.hertz, self.spectrum)

    def at(self, hertz: Array) -> Array:
        """The covariances in bins at `hertz`, for all frames: (m, m, bins, 1)."""
        spectrum = np.interp(hertz, self.hertz, self.spectrum)
        return (self.covariance[:, :, None, None] * spectrum[:, None]).astype(np.float32)

    @property
    def power(self) -> float:
        """Summed over the channels. A coefficient has twice the power of a sample."""
        return float(np.trace(self.covariance) * self.spectrum.mean() / 2)


def find_noise(mixtures: Array, mixing: Array, sample_rate: int) -> Noise | None:
    """The noise in mixtures (m, n) at unit RMS, or None if none matters to the matrix (m, M)."""
    m = len(mixtures)
    hertz, floors = _floors(mixtures - mixtures.mean(axis=1, keepdims=True), sample_rate)
    levels = np.einsum("baa->ba", floors)
    live = levels.min(axis=1) > EMPTY
    if m == 1 or not live.any():
        return None
    # The channels may differ in their noise's level, but not in its colour.
    gains = np.sqrt(np.median(levels[live] / levels[live].mean(axis=1, keepdims=True), axis=0))
    strengths, axes = np.linalg.eigh(floors / np.outer(gains, gains))
    weakest = SELECTION_BIAS * strengths[:, 0].clip(EMPTY**2)
    uncorrelated = strengths.std(axis=1) < UNEVENNESS * np.sqrt(m - 1) * strengths.mean(axis=1)
    # Sources that lie close together leave an axis almost free, where noise shows even beneath them.
    reach = np.max((axes[:, :, 0] @ unit_columns(mixing / gains[:, None])) ** 2, axis=1)
    beyond_reach = strengths[:, 0] > REACH_MARGIN * reach * strengths.sum(axis=1)
    visible = live & (uncorrelated | beyond_reach)
    if visible.sum() < FEWEST_BANDS:
        return None

    # Noise has a smooth colour, so a band far above the trend passed by accident.
    measured = np.where(uncorrelated, SELECTION_BIAS * strengths.mean(axis=1), weakest)
    slope = np.clip(np.polyfit(np.log(hertz[visible]), np.log(measured[visible]), 1)[0], PINK, 0)
    trend = np.quantile(measured[visible] / hertz[visible] ** slope, 0.25) * hertz**slope
    shown = visible & (measured < TREND_MARGIN * trend)
    needed = MOST_BANDS if _could_be_sources(np.diag(gains**2), mixing) else SOME_BANDS
    if shown.sum() < needed * live.sum():
        return None
    # Where sources hide the noise, its trend is carried on, though never above the floor's weakest axis.
    spectrum = np.where(shown, measured, np.minimum(trend, weakest))
    noise = Noise(np.diag(gains**2), hertz, spectrum)

    total = mixtures.var(axis=1).sum()
    amplified = noise.through(np.linalg.pinv(mixing)).power
    return noise if amplified > HARMLESS * total and noise.power < GREATEST_SHARE * total else None


def _could_be_sources(covariance: Array, mixing: Array) -> bool:
    """Whether steady sources at some levels would have this covariance, as two at right angles do."""
    from scipy.optimize import nnls  # slow to import, and only noise needs it

    own = np.einsum("ai,bi->abi", mixing, mixing).reshape(covariance.size, -1)
    return bool(nnls(own, covariance.ravel())[1] < MIMICRY * np.linalg.norm(covariance))


def _floors(mixtures: Array, sample_rate: int) -> tuple[Array, Array]:
    """Each band's centre in Hz, and the mean covariance of its quietest tiles, (bands, m, m)."""
    stft = SineStft.of(sample_rate, WINDOW_MS)
    plane = stft.forward(mixtures.astype(np.float32))[:, 1:, 1:-1]
    plane = plane[..., np.mean(np.abs(plane) ** 2, axis=(0, 1)) > EMPTY]
    m, n_bands, n_tiles = len(plane), plane.shape[1] // TILE_BINS, plane.shape[2] // TILE_FRAMES
    hertz = stft.frequencies(sample_rate)[1 : 1 + n_bands * TILE_BINS].reshape(n_bands, -1).mean(axis=1)
    if n_tiles < 2 * FEWEST_TILES:
        return hertz, np.zeros((n_bands, m, m))
    tiles = plane[:, : n_bands * TILE_BINS, : n_tiles * TILE_FRAMES]
    tiles = tiles.reshape(m, n_bands, TILE_BINS, n_tiles, TILE_FRAMES).transpose(1, 3, 0, 2, 4)
    points = tiles.reshape(n_bands, n_tiles, m, -1)
    covariances = (points @ points.conj().mT).real / points.shape[-1]
    count = max(round(QUIETEST_SHARE * n_tiles), FEWEST_TILES)
    quietest = np.argsort(np.einsum("btaa->bt", covariances), axis=1)[:, :count]
    return hertz, np.take_along_axis(covariances, quietest[..., None, None], axis=1).mean(axis=1, dtype=float)

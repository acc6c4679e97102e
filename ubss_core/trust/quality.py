"""How good a result is likely to be, judged from the result alone.

Outputs that overlap in time and frequency, resemble each other, or change when they are filtered again are
seldom right. A small regression, fitted on simulated recordings, turns such measures into an image SDR.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression
from ubss_core.separators.room.band import forward
from ubss_core.separators.room.room_filter import RoomFilter, purity_weights
from ubss_core.separators.wiener.filter import SILENCE, power
from ubss_core.separators.wiener.local import smoothed
from ubss_core.signals.blocks import spans
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import SineStft
from ubss_core.spatial import covariances as hermitian
from ubss_core.spatial.images import Images
from ubss_core.trust.blur import blur_measures

CALIBRATED = ("wiener-net", "room-net")  # python -m tools.training.calibration fits a regression for each
LOWEST_DB, HIGHEST_DB = -10.0, 40.0  # beyond these, the measures tell results apart no further
PIECE_SECONDS, PIECES = 1.5, 8  # of a longer recording
WINDOWS_MS, TOP_HZ = (40, 128), 4000  # nearly all of the error's energy lies below this
LOADING = 1e-4
OWNED = 0.9  # of a point's power
TINY = 1e-5  # a share that is as good as none


@dataclass(frozen=True)
class Quality:
    """Each (M,), in dB."""

    expected_sdr: Array
    even_split_sdr: Array  # what an equal share of the recording would score, if the outputs were the truth
    energy_ratio: float  # of the outputs to their sum; well above 1, they cancel each other


def judged(parts: Images, residual: Array, sample_rate: int | None, method: str) -> Quality:
    """`expected_sdr` is NaN for a method that has no calibration."""
    images, rest = excerpts(parts, residual, sample_rate or len(residual[0]))
    mixtures, energies = images.sum(axis=0) + rest, _energies(images)
    even_split = 10 * np.log10(energies / _energies(images - mixtures / len(images)))
    expected = np.full(len(images), np.nan)
    if method in CALIBRATED and sample_rate:
        predicted = load_regression(f"{method}-sdr").predict(measures(images, rest, sample_rate, method))
        expected = predicted.clip(LOWEST_DB, HIGHEST_DB)
    return Quality(expected, even_split, float(np.sum(images**2) / _energies(images.sum(axis=0)[None])[0]))


def excerpts(parts: Images, residual: Array, sample_rate: int) -> tuple[Array, Array]:
    """Images (M, m, k) and residual (m, k) at unit level, with no offset, from where the sources sound."""
    pieces = spans(residual.shape[1], round(PIECE_SECONDS * sample_rate))
    if len(pieces) > PIECES:
        peak = max(parts.sources.max(), -parts.sources.min()) or 1
        energies = np.array([(parts.sources[:, piece] / peak).var(axis=1) for piece in pieces]) + SILENCE
        heard = np.cumsum(np.mean(energies / energies.sum(axis=0), axis=1))  # every source counts alike
        pieces = [
            pieces[index] for index in np.unique(np.searchsorted(heard, (np.arange(PIECES) + 0.5) / PIECES))
        ]

    def cut(signals: Array) -> Array:
        return np.hstack([signals[:, piece] for piece in pieces], dtype=float)

    layers = np.array([*(cut(parts.image(source)) for source in range(len(parts))), cut(residual)])
    layers -= layers.mean(axis=2, keepdims=True)
    layers /= np.abs(layers).max() or 1
    layers = (layers / (layers.sum(axis=0).std() or 1)).astype(np.float32)
    return layers[:-1], layers[-1]


def measures(images: Array, residual: Array, sample_rate: int, method: str) -> Array:
    """For images (M, m, k) and the residual (m, k): (M, measures)."""
    count, n_channels, length = images.shape
    energies = _energies(images)
    likeness = _likeness(images.reshape(count, -1))
    columns = [
        _log(energies / energies.sum()),
        np.full(count, _log(energies.min() / energies.sum())),
        _log(_energies(residual[None]) / energies),
        _log(likeness.max(axis=1) ** 2),
        np.full(count, np.log(count)),
        np.full(count, np.log(n_channels)),
        np.full(count, np.clip(count - n_channels, 0, 2)),
        np.full(count, np.log(length / sample_rate)),
    ]
    for window_ms in WINDOWS_MS:
        stft = SineStft.of(sample_rate, window_ms)
        low = stft.frequencies(sample_rate) < TOP_HZ
        columns += _in_the_plane(forward(stft, images)[low], forward(stft, residual)[low])
    if method == "wiener-net":  # in a room, echoes blur every direction anyway
        blurs = blur_measures(images.sum(axis=0) + residual, sample_rate)
        columns += [np.full(count, blur) for blur in blurs]
    return np.transpose(columns)


def _in_the_plane(images: Array, residual: Array) -> list[Array]:
    """Measures (M,) of coefficients (bins, M, m, frames) and (bins, m, frames)."""
    mixtures = images.sum(axis=1) + residual
    powers, heard = power(images).sum(axis=2), power(mixtures).sum(axis=1, keepdims=True) + SILENCE
    shares, weights = purity_weights(powers, heard)
    covariances = hermitian.normalised(hermitian.weighted_covariance(images, weights), LOADING)
    variances = smoothed(powers.swapaxes(0, 1)).swapaxes(0, 1)
    wiener = RoomFilter.of(covariances, variances)
    energies = powers.sum(axis=(0, 2)) + SILENCE

    def relative(values: Array) -> Array:
        return values.sum(axis=(0, 2)) / energies

    # The posterior variance is v tr(R) − v² tr(R C⁻¹ R).
    squares = (covariances @ covariances).conj().reshape(*covariances.shape[:2], -1)
    precision = wiener.precision.reshape(len(squares), squares.shape[2], -1)
    unresolved = variances * np.abs(
        hermitian.trace(covariances)[..., 0] - wiener.variances * (squares @ precision).real
    )
    # Where a source is alone, the mixture should lie along its covariance. A missed source pulls it off.
    along = hermitian.packed(covariances) @ hermitian.packed_outer(mixtures) / heard
    owned = (shares > OWNED) * powers
    purity = power(covariances).sum(axis=(2, 3))[..., None]
    envelopes = (powers**0.25).swapaxes(0, 1)
    by_frame = envelopes - envelopes.mean(axis=2, keepdims=True)
    return [
        _log(relative(unresolved)),
        _log(relative(power(wiener.images(images.sum(axis=1)) - images).sum(axis=2))),
        _log(relative(powers * (1 - shares))),
        relative(owned),
        _log(relative(owned * np.abs(1 - along)) / (relative(owned) + TINY)),
        _log(relative(powers * np.abs(1 - purity))),
        _likeness(by_frame.reshape(len(by_frame), -1)).max(axis=1),
        _likeness(by_frame.sum(axis=1)).max(axis=1),
        _log(envelopes.mean(axis=(1, 2)) ** 4 / (powers.mean(axis=(0, 2)) + SILENCE)),  # low if it is sparse
        np.full(len(energies), _log(unresolved.sum() / energies.sum())),
    ]


def _likeness(rows: Array) -> Array:
    """The size of the cosine between each two rows of (M, k), with zeros on the diagonal."""
    unit = unit_columns(rows.T)
    return np.abs(unit.T @ unit) * (1 - np.eye(len(rows)))


def _energies(signals: Array) -> Array:
    return np.einsum("ijk,ijk->i", signals, signals, dtype=float) + SILENCE


def _log(shares: Array | float) -> Array:
    return np.log10(np.asarray(shares) + TINY)

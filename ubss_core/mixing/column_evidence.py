"""What a quick separation, and the votes, say about each candidate for a column.

A codec's ghost can make a taller peak than a faint voice does. But a source owns some points outright and
explains what the other columns can't, while a ghost takes next to nothing or echoes its neighbour.
The regressions of `column_audition` fit only while these measures stay as they are.
"""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.mixing.base import Observation
from ubss_core.mixing.peaks import Peaks
from ubss_core.mixing.points import Votes, spectrum
from ubss_core.separators.wiener.filter import SILENCE, posterior_mean, power, transformed
from ubss_core.separators.wiener.local import local_estimate, powers_along, smoothed
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.signals.directions import angles, unit_columns
from ubss_core.signals.statistics import pearson, predictability
from ubss_core.signals.stft import SineStft

WINDOW_MS, TOP_HZ = 64, 8000
MOST_VALUES = 120_000  # channels × points that are heard; the loudest bins are kept
BASS_HZ, TREBLE_HZ = 1000, 3500  # codecs invent directions in the treble
OWNED = 0.9  # of a point's power
NEAR_DEGREES = (1.0, 3.0)
PHRASE_FRAMES = 24  # about 0.8 s
FLOOR = 3e-4  # of a point's power
TINY = 1e-6  # a share that is as good as none
SHARP_DEGREES = (0.3, 1.0, 3.0)  # votes are counted at each of these spreads
NOTCHES = np.array([[1.0, 1, 0, 1], [0, 1, 1, -1]])  # where joint stereo puts a band that it can't afford
OFF_NOTCH_DEGREES = 22  # about the most in stereo; it stands in for more channels


@dataclass(frozen=True)
class Hearing:
    """The candidates, and the part of the recording that they are tried on."""

    peaks: Peaks
    plane: Array  # (m, bins, frames)
    hertz: Array  # (bins,)
    off: Array  # (K, bins, frames): the share of the power around each point that lies off each candidate
    own_measures: Array  # (K, measures): those that don't depend on which others are heard

    @classmethod
    def of(cls, observation: Observation, peaks: Peaks, votes: Votes) -> "Hearing":
        stft = SineStft.of(observation.sample_rate, WINDOW_MS)
        hertz = stft.frequencies(observation.sample_rate)
        excerpt = fitting_excerpt(observation.mixtures) / np.float64(observation.level)
        plane = spectrum(excerpt.astype(np.float32), stft)[:, hertz < TOP_HZ]
        # The low bins hold most of the sound, so they are all kept, and the rest are sampled in runs.
        bins = np.arange(plane.shape[1])
        every = int(np.ceil(plane.size / MOST_VALUES))
        kept = (hertz[bins] < BASS_HZ) | (bins // 8 % every == 0)
        plane = plane[:, kept]
        plane /= np.sqrt(power(plane).mean() + SILENCE)

        columns, heard = peaks.directions, power(plane).sum(axis=0) + SILENCE
        astray = np.abs(heard - powers_along(plane, columns))
        off, by_bin = smoothed(astray) / smoothed(heard), heard.sum(axis=1)
        steady = astray.sum(axis=2) / by_bin < np.radians(NEAR_DEGREES[-1]) ** 2  # as a pure tone's bins are
        loudest = [((off < np.radians(near) ** 2) * heard).max(axis=(1, 2)) for near in NEAR_DEGREES]
        to_notch = angles(columns, NOTCHES).min(axis=1) if len(columns) == 2 else OFF_NOTCH_DEGREES
        measures = np.broadcast_arrays(
            *_support(votes, columns),
            np.log(to_notch + 0.1),
            *np.log(loudest / heard.max() + TINY),
            np.average(np.log(off.min(axis=0) + 10 * TINY), weights=np.sqrt(heard)),
            np.log(np.quantile(smoothed(heard), 0.1) + TINY),  # the noise's level
            np.log(steady @ by_bin / by_bin.sum() + TINY),
        )
        return cls(peaks, plane, hertz[bins[kept]], off, np.transpose(measures))


def _support(votes: Votes, columns: Array) -> list[Array]:
    """In how many patches sharp votes lie on each column (m, K), just beside it, and anywhere: logs, (K,)."""
    at_peaks, anywhere = [], []
    for degrees in SHARP_DEGREES:
        sharp = votes[np.flatnonzero(votes.spreads < np.radians(degrees))]
        patches, labels = np.unique(sharp.patches, return_inverse=True)
        cosines = np.abs(columns.T.astype(float) @ sharp.directions)
        on, around = (cosines > np.cos(np.radians(reach)) for reach in (degrees, 3 * degrees))
        for chosen in (on, around & ~on):
            at_peaks.append([np.count_nonzero(np.bincount(labels[row])) for row in chosen])
        anywhere.append(len(patches))
    return [*np.log1p(at_peaks), *np.log1p(anywhere)]


def evidence(hearing: Hearing, chosen: Array) -> Array:
    """Measures of two or more candidates heard together, whose numbers are in order: (chosen, measures)."""
    peaks = hearing.peaks[chosen]
    columns, count = peaks.directions, len(chosen)
    # On the columns' own axes every direction counts alike, and spare channels drop out.
    axes, strengths, _ = np.linalg.svd(columns, full_matrices=False)
    whiten = (axes / (strengths + 0.05)).T
    plane, mixing = transformed(whiten, hearing.plane), whiten @ columns
    sources = local_estimate(plane, mixing, _floor(plane))
    powers = power(sources)
    total = powers.sum(axis=0) + SILENCE
    shares, loudness = powers / total, total**0.25
    energies = powers.sum(axis=(1, 2)) + SILENCE

    apart = angles(columns, columns) + np.diag(np.full(count, 90.0))
    neighbours = apart.argmin(axis=1)
    to_surer = np.where(np.tri(count, k=-1, dtype=bool), apart, 90).min(axis=1)

    def with_neighbour(values: Array) -> Array:
        return pearson(values)[np.arange(count), neighbours]

    def share_of(weights: Array) -> Array:
        """The log of each source's part in the sum of (K, bins, frames)."""
        return np.log(weights.sum(axis=(1, 2)) / (weights.sum() + SILENCE) + TINY)

    heard = power(hearing.plane).sum(axis=0) + SILENCE
    near = [(hearing.off[chosen] < np.radians(degrees) ** 2) * np.sqrt(heard) for degrees in NEAR_DEGREES]
    owned = shares > OWNED
    by_frame = np.sum(shares * loudness, axis=1) / loudness.sum(axis=0)
    starts = np.arange(0, by_frame.shape[1], PHRASE_FRAMES)
    leading = np.add.reduceat(np.sum(owned * loudness, axis=1), starts, axis=1)  # (K, phrases)
    waves = unit_columns(sources.reshape(count, -1).view(np.float32).T)
    likeness = np.abs(waves.T @ waves - np.eye(count))
    bass, treble = hearing.hertz < BASS_HZ, hearing.hertz > TREBLE_HZ
    measures = [
        np.log1p(peaks.sureness.clip(0)),
        np.log(peaks.widths),
        np.log(apart.min(axis=1)),
        np.log(to_surer),
        np.log1p(peaks.sureness[neighbours].clip(0)),
        share_of(powers),
        share_of(powers)[neighbours],
        share_of(powers[:, bass]),
        np.log(powers[:, treble].sum(axis=(1, 2)) / energies + TINY) if treble.any() else np.zeros(count),
        share_of(owned * np.sqrt(total)),
        np.sum(owned * powers, axis=(1, 2)) / energies,
        *(np.log(part.sum(axis=(1, 2)) / np.sqrt(heard).sum() + TINY) for part in near),
        np.quantile(by_frame, 0.98, axis=1),
        np.log(by_frame.std(axis=1) + TINY),
        likeness.max(axis=1),
        with_neighbour(powers**0.25),
        with_neighbour(np.sum(powers**0.25, axis=1)),  # a drifting source hands over to its other half
        with_neighbour(np.sqrt(leading)),
        with_neighbour(np.sqrt(np.sum(owned * total, axis=2))),  # and both halves have one voice
        # Two instruments in unison make a ghost between them, which has few partials and plays when they do.
        _breadth(np.sum(owned * np.sqrt(total), axis=2)),
        _breadth(np.sum(owned * np.sqrt(total), axis=1)),
        _breadth(powers.sum(axis=2)),
        predictability(np.sqrt(powers.sum(axis=1))),
        predictability(np.sum(powers**0.25, axis=2)),
        *_missed(plane, mixing, powers),
        np.full(count, np.log(count)),
        np.full(count, np.log(len(columns))),
        np.full(count, np.log(by_frame.shape[1])),
    ]
    return np.hstack([np.transpose(measures), hearing.own_measures[chosen]])


def _breadth(weights: Array) -> Array:
    """The entropy of each row of (K, places): the log of how many places it fills."""
    shares = weights / (weights.sum(axis=1, keepdims=True) + SILENCE)
    return -np.sum(shares * np.log(shares + SILENCE), axis=1)


def _floor(plane: Array) -> Array:
    """A little noise at each point, since the columns needn't reach every direction: (m, m, bins, frames)."""
    return np.eye(len(plane), dtype=np.float32)[:, :, None, None] * (
        FLOOR * power(plane).sum(axis=0) + SILENCE
    )


def _missed(plane: Array, mixing: Array, powers: Array) -> tuple[Array, Array]:
    """How the other outputs suffer if each column is left out, two measures of (K,).

    They have to share its sound, which makes two of them alike and adds to their summed magnitudes.
    """
    loudest = np.argsort(powers.sum(axis=0), axis=None)[-powers[0].size // 8 :]
    points = plane.reshape(len(plane), 1, -1)[..., loudest]
    variances = smoothed(powers).reshape(len(powers), 1, -1)[..., loudest]
    weights, floor = (variances.sum(axis=0) + SILENCE) ** -0.25, _floor(points)
    lengths = np.linalg.norm(mixing, axis=0)[:, None]

    def outputs(kept: Array) -> Array:
        found = posterior_mean(mixing[:, kept], variances[kept], points, floor) * weights
        return (found[:, 0] * lengths[kept]).astype(np.complex64)

    everyone = np.arange(len(powers))
    with_all = np.abs(outputs(everyone)).sum() + SILENCE
    alike, longer = [], []
    for left_out in everyone:
        others = outputs(everyone != left_out)
        waves = unit_columns(others.view(np.float32).T)
        alike.append(np.abs(np.triu(waves.T @ waves, 1)).max())
        longer.append(np.arcsinh(100 * (np.abs(others).sum() / with_all - 1)))
    return np.array(alike), np.array(longer)

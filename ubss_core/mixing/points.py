"""The points that estimators read directions from, gathered a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.mixing.base import Observation
from ubss_core.signals import blocks
from ubss_core.signals.directions import unit_columns
from ubss_core.signals.stft import Stft

CELLS_PER_UNIT = 12  # directions are pooled in cells of about 5° to see how crowded they are
MAX_POINTS = 60_000  # for the estimators that cluster every point
VOTES_IN_ALL = 400_000  # for those that thin their votes
FRAME_SHARE = 0.05  # of the frame's largest amplitude
SILENCE = 0.1  # of the mean power
PATCH_SECONDS, PATCH_HZ = 0.1, 200


def unit_blocks(observation: Observation) -> Iterator[Array]:
    """The mixtures at unit level and with no DC offset, as float32 blocks (m, n).

    It reports progress as they are used.
    """
    signals, offset = observation.mixtures, dc_offset(observation)
    spans = blocks.spans(signals.shape[1])

    def centred(span: slice) -> Array:
        return (signals[:, span] - offset) / observation.level

    # The observation's level counts the offset too, and thresholds are meant for the sound alone.
    sound = np.sqrt(sum(np.sum(centred(span) ** 2) for span in spans) / signals.size) or 1.0
    for span in spans:
        yield (centred(span) / sound).astype(np.float32, order="C")
        observation.progress(span.stop / signals.shape[1])


def dc_offset(observation: Observation) -> Array:
    """Each channel's value at rest, (m, 1). Unlike the mean, the median leaves sparse sources' zeros at 0."""
    return np.median(blocks.fitting_excerpt(observation.mixtures), axis=1, keepdims=True).astype(float)


def block_count(observation: Observation) -> int:
    return len(blocks.spans(observation.mixtures.shape[1]))


def spectrum(block: Array, stft: Stft) -> Array:
    """A block's STFT (m, bins, frames), with any DC offset removed and the two real bins zeroed.

    An offset is not a source, and a bin with no imaginary part would pass for a pure one.
    """
    coefficients = stft.forward(block - block.mean(axis=1, keepdims=True))
    coefficients[:, [0, -1]] = 0
    return coefficients


def energy(points: Array) -> Array:
    """Squared length of real or complex points (m, ...) -> (...)."""
    return np.sum((points * points.conj()).real, axis=0)


def loudest_of(energies: Array, share: float) -> Array:
    """Flat indices of the loudest `share` of the points, leaving out silent ones."""
    if not 0 < share <= 1:
        raise InputError(f"The share of points kept must be above 0 and at most 1, not {share:g}.", "loudest")
    return largest(energies.ravel(), int(np.ceil(share * energies.size)))


def largest(values: Array, count: int) -> Array:
    """Indices, in order, of about `count` of the largest values (N,), all of them above zero."""
    bar = np.partition(values, -count)[-count] if count < len(values) else 0
    return np.flatnonzero((values >= bar) & (values > 0))


def at_most(count: int, limit: int, rng: np.random.Generator) -> Array:
    """Sorted indices of all `count` things, or of `limit` random ones."""
    return np.arange(count) if count <= limit else np.sort(rng.choice(count, limit, replace=False))


def loud_points(observation: Observation, rng: np.random.Generator) -> Array:
    """Complex points (m, N) that stand out in their own frame: Aïssa-El-Bey et al.'s noise threshold."""
    parts = []
    for block in unit_blocks(observation):
        plane = spectrum(block, observation.stft) if observation.domain == "stft" else block[:, None] + 0j
        power = energy(plane)
        loud = np.flatnonzero(power > np.maximum(FRAME_SHARE**2 * power.max(axis=0), SILENCE * len(block)))
        kept = at_most(len(loud), MAX_POINTS // block_count(observation), rng)
        parts.append(plane.reshape(len(block), -1)[:, loud[kept]])
    points = np.hstack(parts)
    require_points(points.shape[1], observation.n_sources or 1)
    return points


def strongest(points: Array) -> Array:
    """Each point's entry of largest size, (m, N) -> (N,)."""
    return points[np.abs(points).argmax(axis=0), np.arange(points.shape[1])]


def phase_free(points: Array) -> Array:
    """Complex points (m, N) as real unit vectors, turned so that the strongest channel is positive."""
    return unit_columns((points / strongest(points)).real)


def require_points(count: int, needed: int) -> None:
    if count < needed:
        raise InputError(
            f"The recording is too short or too even: {count} of its points show a direction, and at least "
            f"{needed} are needed. Use a longer excerpt, or give the matrix.",
            "seconds",
        )


def patches_of(block_number: int, seconds: Array, hertz: Array) -> Array:
    """A label for the patch of the TF plane in which each point lies, (N,)."""
    return (
        (block_number << 24) + ((seconds / PATCH_SECONDS).astype(int) << 9) + (hertz / PATCH_HZ).astype(int)
    )


@dataclass(frozen=True)
class Votes:
    """Points that each vote for a direction."""

    directions: Array  # (m, N) unit vectors of either sign
    spreads: Array  # (N,) radians by which each may miss its source's column
    weights: Array  # (N,)
    patches: Array  # (N,) labels. Votes from one patch, such as one held note, are not independent.

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, chosen: Array) -> "Votes":
        return Votes(*(values[..., chosen] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Votes"]) -> "Votes":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(values, axis=-1) for values in fields))

    def claims(self) -> Array:
        """Each vote's weight, marked down where directions are crowded, so that a rare one is heard: (N,)."""
        digits = np.rint(self.directions * np.sign(strongest(self.directions)) * CELLS_PER_UNIT).astype(int)
        labels = (2 * CELLS_PER_UNIT + 1) ** np.arange(len(digits)) @ digits
        cells = np.unique(labels, return_inverse=True)[1]
        return self.weights / np.bincount(cells, self.weights)[cells] ** 0.6

    def thinned(self, limit: int, rng: np.random.Generator) -> "Votes":
        """At most `limit` votes, reweighted to keep every direction's expected weight (priority sampling)."""
        if len(self) <= limit:
            return self
        claims = self.claims()
        priorities = claims / (1 - rng.random(len(self)))
        bar = np.partition(priorities, -limit - 1)[-limit - 1]
        return replace(self, weights=self.weights * np.maximum(bar / claims, 1))[priorities > bar]

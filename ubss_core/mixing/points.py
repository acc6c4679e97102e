"""The points that estimators read directions from, gathered a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ubss_core import blocks
from ubss_core.errors import InputError
from ubss_core.kinds import Array
from ubss_core.mixing.base import Observation
from ubss_core.stft import Stft

CELLS_PER_UNIT = 12  # directions are pooled in cells of about 5° to see how crowded they are
PATCH_SECONDS, PATCH_HZ = 0.25, 250


def unit_blocks(observation: Observation) -> Iterator[Array]:
    """The mixtures at unit level, as float32 blocks (m, n). It reports progress as they are used."""
    signals = observation.mixtures
    for span in blocks.spans(signals.shape[1]):
        yield np.divide(signals[:, span], observation.level, dtype=float).astype(np.float32)
        observation.progress(span.stop / signals.shape[1])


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
    flat = energies.ravel()
    cut = flat.size - int(np.ceil(share * flat.size))
    return np.flatnonzero((flat >= np.partition(flat, cut)[cut]) & (flat > 0))


def at_most(count: int, limit: int, rng: np.random.Generator) -> Array:
    """Sorted indices of all `count` things, or of `limit` random ones."""
    return np.arange(count) if count <= limit else np.sort(rng.choice(count, limit, replace=False))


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
        (block_number << 24) + ((seconds / PATCH_SECONDS).astype(int) << 8) + (hertz / PATCH_HZ).astype(int)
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
        largest = np.take_along_axis(self.directions, np.abs(self.directions).argmax(axis=0)[None], axis=0)
        digits = np.rint(self.directions * np.sign(largest) * CELLS_PER_UNIT).astype(int)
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

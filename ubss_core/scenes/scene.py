"""A scene: what was mixed, how, and what came out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_seed, as_signals
from ubss_core.base.errors import InputError
from ubss_core.mixing.fit import Fit
from ubss_core.scenes.rooms import Room
from ubss_core.spatial.images import DenseImages, PannedImages
from ubss_core.spatial.panned import as_matrix

MIN_SNR_DB, MAX_SNR_DB = -20, 120


@dataclass(frozen=True)
class Scene:
    """A finished recording has no ground truth: its `sources` and `mixing` are None and `names` is empty."""

    mixtures: Array  # (m, n)
    sample_rate: int
    sources: Array | None = None  # (M, n)
    mixing: Array | None = None  # (m, M)
    names: tuple[str, ...] = ()
    fit: Fit | None = None  # whether a finished recording is an instantaneous mixture at all
    images: Array | None = None  # (M, m, n), in a room, which has no matrix
    room: Room | None = None

    @cached_property
    def truth(self) -> PannedImages | DenseImages | None:
        """The true images. Their `sources` are the mono sounds that an estimate should match."""
        if self.images is not None:
            return DenseImages(self.images)
        if self.sources is None or self.mixing is None:
            return None
        return PannedImages(self.mixing, self.sources)

    @property
    def references(self) -> Array | None:
        """The truth as `separate` and `diagnose` take it: the sources, or in a room their images."""
        return self.sources if self.images is None else self.images

    @property
    def measure(self) -> str:
        """What its scores are: eq. 28's SIR, or in a room the images' SDR."""
        return "SIR" if self.images is None else "SDR"


def mix(sources: ArrayLike, mixing: ArrayLike, *, snr_db: float | None = None, seed: int = 0) -> Array:
    """Sources (M, n) through a matrix (m, M) -> mixtures (m, n), each with white noise `snr_db` below it."""
    signals = as_signals(sources, "sources", "sources")
    mixtures = as_matrix(mixing, n_sources=len(signals)).astype(signals.dtype) @ signals  # 2009, eq. 1
    return add_noise(mixtures, snr_db, seed)


def add_noise(mixtures: Array, snr_db: float | None, seed: int) -> Array:
    """Add white noise `snr_db` below each channel of (m, n), in place. None adds nothing."""
    if snr_db is None:
        return mixtures
    if not MIN_SNR_DB <= snr_db <= MAX_SNR_DB:
        raise InputError(f"The SNR must be {MIN_SNR_DB} to {MAX_SNR_DB} dB, not {snr_db:g}.", "snr_db")
    rng = np.random.default_rng(as_seed(seed))
    for channel in mixtures:
        channel += rng.standard_normal(len(channel)) * np.sqrt(np.mean(channel**2) / 10 ** (snr_db / 10))
    return mixtures

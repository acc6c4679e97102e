"""A room: each source reaches the channels from many directions, described by a covariance in each bin."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_finite
from ubss_core.base.errors import InputError
from ubss_core.signals.stft import Stft
from ubss_core.spatial import covariances as hermitian

WINDOW_MS = 128  # holds most of a small room's response, and still resolves syllables
ROUNDING = 1e-4  # of a covariance with a trace of 1, summed in float32


@dataclass(frozen=True)
class FullRank:
    """Source i's image is Gaussian, with the covariance vᵢ(f, t) Rᵢ(f) (Duong, Vincent & Gribonval 2010)."""

    covariances: Array  # R, (bins, M, m, m), at a trace of 1
    hertz: Array  # (bins,) rising

    kind: ClassVar[str] = "full-rank"

    def __post_init__(self) -> None:
        object.__setattr__(self, "covariances", as_finite(self.covariances, "covariances", complex))
        object.__setattr__(self, "hertz", as_finite(self.hertz, "frequencies", float))
        shape = self.covariances.shape
        if len(shape) != 4 or shape[2] != shape[3] or self.hertz.shape != shape[:1]:
            raise InputError(
                "Give covariances as (bins, sources, channels, channels), and each bin's Hz.", "mixing"
            )
        if np.any(self.hertz[1:] <= self.hertz[:-1]):
            raise InputError("The frequencies must rise from bin to bin. Sort the bins.", "mixing")
        with np.errstate(over="ignore"):  # a difference that large fails anyway
            if not np.allclose(self.covariances, hermitian.adjoint(self.covariances), atol=ROUNDING):
                raise InputError(
                    "Each covariance must equal its conjugate transpose. Are the channels the last two axes?",
                    "mixing",
                )

    @classmethod
    def of(cls, images: Array, sample_rate: int) -> "FullRank":
        """Measured from images (M, m, n)."""
        stft, sums = Stft.of(sample_rate, WINDOW_MS), []
        for image in images:
            points = stft.forward((image / (np.abs(image).max() or 1)).astype(np.float32)).swapaxes(0, 1)
            sums.append(points @ hermitian.adjoint(points))
        return cls(hermitian.normalised(np.stack(sums, axis=1), 0), stft.frequencies(sample_rate))

    @property
    def shape(self) -> tuple[int, ...]:
        """(m, M)."""
        return self.covariances.shape[2], self.covariances.shape[1]

    def on_channels(self, channels: list[int]) -> "FullRank":
        return FullRank(self.covariances[:, :, channels][..., channels], self.hertz)

    def matrices(self, hertz: Array) -> Array:
        """Each source's strongest direction in the bin nearest each frequency (bins,): (bins, m, M)."""
        nearest = np.interp(hertz, self.hertz, np.arange(len(self.hertz))).round().astype(int)
        return np.linalg.eigh(self.covariances[nearest])[1][..., -1].mT

"""Finds the channels that carry information, so that a dead or repeated one can't make anything singular."""

from dataclasses import dataclass

import numpy as np

from ubss_core.blocks import spans
from ubss_core.errors import InputError
from ubss_core.kinds import Array

REDUNDANT = (
    1e-7  # a channel is dropped if the others explain it to within this share of the strongest's power
)


@dataclass(frozen=True)
class Channels:
    kept: list[int]  # independent channels, in their own order
    lift: Array  # (m, kept): all the channels from the kept ones
    level: float  # the RMS of the mixtures

    @classmethod
    def of(cls, mixtures: Array) -> "Channels":
        """For mixtures (m, n) that are not silent."""
        peak = float(max(mixtures.max(), -mixtures.min()))
        parts = (np.divide(mixtures[:, span], peak, dtype=float) for span in spans(mixtures.shape[1]))
        covariance = np.sum([part @ part.T for part in parts], axis=0)
        kept: list[int] = []
        unexplained = covariance.copy()
        while unexplained.diagonal().max() > REDUNDANT * covariance.max():  # pivoted Cholesky
            kept.append(best := int(unexplained.diagonal().argmax()))
            unexplained -= np.outer(unexplained[best], unexplained[best]) / unexplained[best, best]
        kept.sort()
        lift = np.linalg.solve(covariance[np.ix_(kept, kept)], covariance[kept]).T
        return cls(kept, lift, peak * float(np.sqrt(covariance.trace() / mixtures.size)))

    def refuse_identical(self) -> None:
        if len(self.kept) == 1 and np.allclose(self.lift, 1, atol=1e-3):
            raise InputError(
                "The channels are identical, so this is mono. Sources are told apart by their level "
                "differences between channels; use a recording whose channels differ."
            )

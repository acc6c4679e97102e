"""Finds the channels that carry information, so that a dead or repeated one can't make anything singular."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.signals.blocks import spans
from ubss_core.signals.directions import unit_columns

REDUNDANT = 1e-5  # of the strongest's power: a channel that the others explain to within this is dropped
FAINT, HISS_MARGIN = 0.03, 4  # a share of all the power; a factor over the most that sources could explain
RANK_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Channels:
    kept: list[int]  # independent channels, in their own order
    lift: Array  # (m, kept): all the channels from the kept ones
    level: float  # the RMS of the mixtures
    covariance: Array  # (m, m), with a trace of 1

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
        return cls(
            kept,
            lift,
            peak * float(np.sqrt(covariance.trace() / mixtures.size)),
            covariance / covariance.trace(),
        )

    def useful_axes(self, mixing: Array) -> Array:
        """Orthonormal rows (rank, m) onto which the matrix (m, M) has full row rank and the sound is its own.

        A dead or repeated channel with some hiss leaves a faint axis that holds more power than any source
        could put there. Inverting the matrix along it would turn the hiss into the loudest thing.
        """
        powers, axes = np.linalg.eigh(self.covariance)
        reach = np.max((axes.T @ unit_columns(mixing)) ** 2, axis=1)
        sounding = axes[:, (powers > FAINT) | (powers <= HISS_MARGIN * reach)]
        spanned, strengths, _ = np.linalg.svd(sounding.T @ unit_columns(mixing), full_matrices=False)
        useful = (sounding @ spanned[:, strengths >= RANK_TOLERANCE * strengths[0]]).T
        return np.eye(len(mixing)) if len(useful) == len(mixing) else useful

    def refuse_identical(self) -> None:
        if len(self.kept) == 1 and np.allclose(self.lift, 1, atol=1e-3):
            raise InputError(
                "The channels are identical, so this is mono. Sources are told apart by their level "
                "differences between channels; use a recording whose channels differ."
            )

"""The posterior of the nullspace component under generalized Gaussian sources (2009, section VI).

The paper samples it with a Markov chain. For sparse sources it has a sharp peak wherever M - m of them are
zero at once, and a chain gets stuck on one. So this is importance sampling, with one proposal for each peak
(proposals.py). With the samples' weights w (importance.py), the mean of eq. 26 becomes ẑ = Vᵀ Σ w s.

paper_2009.py has the plain version.
"""

from collections.abc import Iterator
from math import comb

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd, tally
from ubss_core.nullspace.importance import LOG_RANGE, Weigher, dealt
from ubss_core.nullspace.proposals import LIGHT_TAILED, MAX_DRAWS, Proposals
from ubss_core.subspace import Subspace

FLATTEST = -0.98  # a β nearer -1 overflows, and is as good as uniform
VARIED_DRAWS = 256  # dealt out among the points in EM, so that their errors average out
VERY_PEAKED = 6.0  # with every β above this, nearly all the mass lies on the peaks
# Draws a proposal that keep the error 25 to 30 dB down, by the nullspace's dimension: for sources that are
# light-tailed, peaked and very peaked. Found against brute-force integration.
NEEDED_DRAWS = {1: (8, 4, 4), 2: (32, 16, 8), 3: (64, 32, 8)}
# These bound the time a point takes when the bases are many. The few loud points hold most of the error.
MAX_COST, MAX_LOUD_COST = 5000, 32_000
RUN_SAMPLES = 1 << 16  # at a time, to stay in the processor's cache
SHORTEST_RUN = 128  # points; below this, NumPy's overhead outweighs the cache


def draws_for(mixing: Array, prior: Ggd, n_points: int, work: float, *, loud: bool = False) -> int:
    """Draws a proposal: enough for an error 25 to 30 dB below the signal, more if `work` pays."""
    n_channels, n_sources = mixing.shape
    n_proposals = comb(n_sources, n_channels) + 1
    cost = n_proposals * (5 * n_sources + 1)  # of one more draw from each, at one point
    light_tailed, peaked, very_peaked = NEEDED_DRAWS[min(max(n_sources - n_channels, 1), 3)]
    if prior.beta.min() <= LIGHT_TAILED:
        needed = light_tailed
    elif prior.beta.min() <= VERY_PEAKED:
        needed = peaked
    else:
        needed = very_peaked
    draws = max(min(needed, (MAX_LOUD_COST if loud else MAX_COST) / cost), work / (cost * n_points))
    return 2 ** int(np.log2(np.clip(draws, 2, MAX_DRAWS)))


class Posterior:
    """For a matrix (m, M) of full row rank. `n_draws`, a power of two, come from each proposal.

    All points share one set of draws, which is quick and makes the mean a smooth function of x. But they then
    share its error too, which EM would amplify; `varied` deals the points many different sets. `paired` is
    as for `Bases.of`.
    """

    def __init__(
        self,
        mixing: Array,
        prior: Ggd,
        n_draws: int,
        seed: int = 0,
        *,
        varied: bool = False,
        paired: bool = False,
    ) -> None:
        n_sets = max(VARIED_DRAWS // n_draws, 1) if varied else 1
        self.subspace = Subspace.of(mixing)
        prior = Ggd(np.maximum(prior.beta, FLATTEST), prior.variance)
        proposals = Proposals.of(mixing, prior, n_draws, n_sets, seed, paired)
        self.maps = np.concatenate([draws.maps for draws in proposals.groups])
        self.run = max(RUN_SAMPLES // (len(self.maps) * n_draws), SHORTEST_RUN)
        self.weighers = [Weigher(draws, proposals, prior, self.run, paired) for draws in proposals.groups]
        self.precision = self.weighers[0].precision
        offsets = np.concatenate([draws.offsets for draws in proposals.groups])
        self.offsets = dealt(
            offsets.swapaxes(0, 1), self.run, self.precision
        )  # (M, proposals, draws, points)

    def mean(self, mixtures: Array) -> Array:
        """Real mixtures (m, points) -> the sources' posterior mean, (M, points)."""
        nullspace = self.subspace.nullspace
        latent = np.empty((nullspace.shape[1], mixtures.shape[1]))
        if len(latent):  # with as many channels as sources there is nothing to choose
            # A sample's z is Vᵀ (map x + offset), so the weights can go on the maps and the offsets.
            maps = (nullspace.T @ self.maps).reshape(len(self.maps), -1).T.astype(self.precision)
            offsets: Array = np.tensordot(nullspace.T, self.offsets, 1).astype(self.precision)
            for span, weights in self._weights(mixtures):
                points = mixtures[:, span]
                mean_map = (maps @ weights.sum(axis=1)).reshape(len(latent), *points.shape)
                mean_offset = np.einsum("kbdn,bdn->kn", offsets[..., : points.shape[1]], weights)
                latent[:, span] = np.sum(mean_map * points, axis=1) + mean_offset  # eq. 26
        return self.subspace.sources(mixtures, latent)  # eq. 27

    def expectations(self, mixtures: Array, shares: Array) -> tuple[Array, Array]:
        """The E-step (eq. 18) on mixtures (m, points), whose `shares` (points,) sum to 1.

        It gives what `ggd.fit_tally` needs for the M-step: the tally of each source's magnitudes, and its
        second moment. That moment is the new σ², and only β is maximised. Maximising both lets σ² run off.
        """
        tallies, moments = [], []
        maps = self.maps.swapaxes(0, 1).reshape(-1, len(mixtures))
        for span, weights in self._weights(mixtures):
            centres = (
                (maps @ mixtures[:, span]).astype(self.precision).reshape(*self.offsets.shape[:2], 1, -1)
            )
            samples = (centres + self.offsets[..., : centres.shape[-1]]).reshape(len(centres), -1)
            weights *= shares[span]
            tallies.append(tally(np.log(np.abs(samples) + 1e-30), weights.ravel()))
            moments.append(np.square(samples) @ weights.ravel())
        return np.sum(tallies, axis=0), np.sum(moments, axis=0, dtype=float)

    def _weights(self, mixtures: Array) -> Iterator[tuple[slice, Array]]:
        """Each run of points, and its samples' weights (proposals, draws, points), which sum to 1 a point."""
        for start in range(0, mixtures.shape[1], self.run):
            span = slice(start, start + self.run)
            logs = np.concatenate([weigher.log_weights(mixtures[:, span]) for weigher in self.weighers])
            logs -= logs.max(axis=(0, 1))  # the best sample is scaled to 1, and none may underflow
            weights = np.exp(np.clip(logs, -LOG_RANGE / 2, 0, out=logs), out=logs)
            weights /= weights.sum(axis=(0, 1))
            yield span, weights

"""The 2009 posterior for a complex matrix: a source's real and imaginary parts are two real sources alike."""

from math import comb

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd
from ubss_core.nullspace.posterior import Posterior
from ubss_core.subspace import real_form

DRAWS_IN_ALL = 128  # shared out among the bases, in powers of two; every bin pays for them
FEWEST_DRAWS, MOST_DRAWS = 2, 32


class ComplexPosterior:
    """As `Posterior`, for a complex matrix (m, M) and complex points."""

    def __init__(self, mixing: Array, prior: Ggd, seed: int) -> None:
        both_parts = Ggd(np.tile(prior.beta, 2), np.tile(prior.variance, 2))
        draws = np.clip(DRAWS_IN_ALL / comb(mixing.shape[1], len(mixing)), FEWEST_DRAWS, MOST_DRAWS)
        self.real = Posterior(real_form(mixing), both_parts, 2 ** int(np.log2(draws)), seed, paired=True)

    def mean(self, mixtures: Array) -> Array:
        real, imaginary = np.split(self.real.mean(np.vstack([mixtures.real, mixtures.imag])), 2)
        return real + 1j * imaginary

    def expectations(self, mixtures: Array, shares: Array) -> tuple[Array, Array]:
        tallies, moments = self.real.expectations(np.vstack([mixtures.real, mixtures.imag]), shares)
        return np.mean(np.split(tallies, 2), axis=0), np.mean(np.split(moments, 2), axis=0)

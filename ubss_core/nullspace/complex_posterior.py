"""The 2009 posterior for a complex matrix: a source's real and imaginary parts are two real sources alike."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.nullspace.ggd import Ggd
from ubss_core.nullspace.posterior import Posterior
from ubss_core.subspace import real_form

DRAWS = 8  # a proposal. Spectra are so peaked that more change little.


class ComplexPosterior:
    """As `Posterior`, for a complex matrix (m, M) and complex points."""

    def __init__(self, mixing: Array, prior: Ggd, seed: int) -> None:
        both_parts = Ggd(np.tile(prior.beta, 2), np.tile(prior.variance, 2))
        self.real = Posterior(real_form(mixing), both_parts, DRAWS, seed, paired=True)

    def mean(self, mixtures: Array) -> Array:
        real, imaginary = np.split(self.real.mean(np.vstack([mixtures.real, mixtures.imag])), 2)
        return real + 1j * imaginary

    def expectations(self, mixtures: Array, shares: Array) -> tuple[Array, Array]:
        tallies, moments = self.real.expectations(np.vstack([mixtures.real, mixtures.imag]), shares)
        return np.mean(np.split(tallies, 2), axis=0), np.mean(np.split(moments, 2), axis=0)

"""ICA in its two steps: whitening leaves only a rotation unknown, and non-Gaussianity finds it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import expm, logm, polar
from scipy.optimize import linear_sum_assignment

from ubss_core import pipeline
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.plots.views.steps import Step
from ubss_core.scenes.scene import Scene
from ubss_core.signals.channels import Channels
from ubss_core.spatial.images import PannedImages

SHOWN = 2500  # samples in one picture
MEASURED = 40_000  # samples on which the negentropy is taken
STEP_DEGREES = 3
GAUSSIAN_LOG_COSH = 0.374567  # E log cosh ν, for a standard Gaussian ν
NO_TURN = 1e-6  # radians


@dataclass(frozen=True)
class Unmixing:
    """K outputs: one for each source, but no more than there are channels."""

    shown: Array  # (m, SHOWN) samples of the channels
    whitening: Array  # (K, m)
    generator: Array  # (K, K) skew: exp(angle × this) turns the shortest way towards FastICA's answer
    best_degrees: float  # where that answer lies
    degrees: Array  # (k,)
    negentropies: Array  # (k,) how far from Gaussian the outputs are at those angles

    def at(self, degrees: float) -> Array:
        """The unmixing matrix (K, m) after whitening and turning this far."""
        return expm(np.radians(degrees) * self.generator) @ self.whitening

    def step(self, scene: Scene, degrees: float) -> Step:
        unmixing = self.at(degrees)
        return Step.of(
            f"{degrees:g}°", scene, PannedImages(np.linalg.pinv(unmixing), unmixing @ scene.mixtures)
        )


def unmixing_of(scene: Scene, n_sources: int | None, seed: int = 0) -> Unmixing:
    centred = scene.mixtures - scene.mixtures.mean(axis=1, keepdims=True)
    count = min(n_sources or len(centred), len(Channels.of(scene.mixtures).kept))
    if count < 2:
        raise InputError("A rotation needs two sources in two channels that differ. Use such a scene.")
    powers, axes = np.linalg.eigh(np.cov(centred))
    whitening = (axes[:, -count:] / np.sqrt(powers[-count:])).T
    if count == len(centred):
        whitening = axes @ whitening  # back in the channels' own axes, so that it only stretches
    found = pipeline.estimate_mixing(
        scene.mixtures, scene.sample_rate, count, method="fastica", seed=seed, inspect=False
    )
    logarithm = logm(_least_rotation(np.linalg.pinv(whitening @ found.mixing))).real
    radians = np.linalg.norm(logarithm, 2)
    generator = np.zeros((count, count))
    generator[0, 1], generator[1, 0] = 1, -1
    if radians > NO_TURN:
        generator = logarithm / radians

    degrees = np.arange(0, max(90, np.degrees(radians) + 30) + 1, STEP_DEGREES)
    white = whitening @ centred[:, :: centred.shape[1] // MEASURED + 1]
    negentropies = np.array([_negentropy(expm(turn * generator) @ white) for turn in np.radians(degrees)])
    shown = centred[:, np.random.default_rng(0).integers(centred.shape[1], size=SHOWN)]
    return Unmixing(shown, whitening, generator, float(np.degrees(radians)), degrees, negentropies)


def _negentropy(outputs: Array) -> float:
    """FastICA's own measure (Hyvärinen 1999), summed over white outputs (K, n). A Gaussian has 0."""
    log_cosh = np.logaddexp(outputs, -outputs) - np.log(2)
    return float(np.sum((log_cosh.mean(axis=1) - GAUSSIAN_LOG_COSH) ** 2))


def _least_rotation(unmixing: Array) -> Array:
    """The outputs' order, sign and scale are free, so they are chosen to make the least of a turn."""
    rotation = polar(unmixing / np.linalg.norm(unmixing, axis=1, keepdims=True))[0]
    rotation = rotation[linear_sum_assignment(np.abs(rotation).T, maximize=True)[1]]
    rotation *= np.where(rotation.diagonal() < 0, -1, 1)[:, None]
    if np.linalg.det(rotation) < 0:  # a reflection
        rotation[rotation.diagonal().argmin()] *= -1
    return rotation

"""The loss of one stage of `room-net`, and its gradient with respect to the network's answer."""

import numpy as np

from tools.training.loss import log_error
from tools.training.room_examples import RoomExample
from ubss_core.base.arrays import Array
from ubss_core.separators.room import room_stage as layout
from ubss_core.separators.room.band import forward, inverse
from ubss_core.separators.room.room_stage import RoomStage
from ubss_core.separators.wiener.filter import power
from ubss_core.separators.wiener.stage import CORRECTION_LIMIT
from ubss_core.signals.stft import Stft
from ubss_core.spatial import covariances as hermitian


def judge(stage: RoomStage, answer: Array, example: RoomExample, stft: Stft) -> tuple[Array, float, Array]:
    """The new images (M, m, k), their mean log error energy, and its gradient, shaped like `answer`.

    The stage covers all bins but the last, which is shared out evenly.
    """
    prior = stage.prior(answer)
    wiener = prior.filter
    solved = wiener.solved(stage.mixtures - prior.mean.sum(axis=1))
    update = wiener.spread(solved)
    refined = np.pad(stage.colour[:, None] @ (prior.mean + update), [(0, 1), (0, 0), (0, 0), (0, 0)])
    images = inverse(stft, refined, example.mixtures.shape[1])
    images += (example.mixtures - images.sum(axis=0)) / len(images)

    # The STFT is a tight frame, so it is also its inverse's adjoint.
    errors = forward(stft, images - example.images)[:-1]
    signal = power(stage.colour @ stage.mixtures).sum(axis=(1, 2))
    loss, weights = log_error(power(errors).sum(axis=(2, 3)).T, signal, example.band.hertz(stft)[:-1])
    outer = hermitian.adjoint(stage.colour)[:, None] @ (errors * weights.T[..., None, None])

    # The slope with respect to the prior mean. That with respect to v R is `inner` times `solved`ᴴ.
    weighted = np.sum(wiener.covariances @ (outer * wiener.variances[:, :, None]), axis=1)
    inner = outer - wiener.solved(weighted)[:, None]
    gradient = np.zeros_like(answer)
    outputs, slopes = stage.outputs(answer), stage.outputs(gradient)
    slopes[layout.LOG_VARIANCE] = _dot(inner, update)
    slopes[layout.IMAGE_GATE] = _dot(inner, stage.images)
    slopes[layout.FITTED_GATE] = _dot(inner, prior.fitted)
    slopes[layout.FRESH_GATE] = _dot(inner, stage.fresh)

    # R enters the filter and the prior mean, and is the sums over their trace.
    acted_on = (
        wiener.variances[:, :, None] * solved[:, None]
        + outputs[layout.FITTED_GATE][:, :, None] * stage.images
    )
    by_shape = inner @ hermitian.adjoint(acted_on)
    by_shape = (by_shape + hermitian.adjoint(by_shape)) / 2
    size = hermitian.trace(prior.sums) + hermitian.NOTHING
    by_sums = (
        by_shape - hermitian.trace(by_shape @ (prior.sums / size)) * hermitian.identity(by_shape)
    ) / size
    slopes[layout.LOG_MIXTURE_WEIGHT] = prior.mixture_weights * (hermitian.packed(by_sums) @ stage.outer)
    slopes[layout.LOG_IMAGE_WEIGHT] = prior.image_weights * _dot(stage.images, by_sums @ stage.images)
    for clipped in (layout.LOG_VARIANCE, layout.LOG_MIXTURE_WEIGHT, layout.LOG_IMAGE_WEIGHT):
        slopes[clipped] *= np.abs(outputs[clipped]) < CORRECTION_LIMIT
    return images, loss, gradient


def _dot(first: Array, second: Array) -> Array:
    """Re(aᴴ b) over the channels of (bins, M, m, frames)."""
    return (first * second.conj()).real.sum(axis=2)

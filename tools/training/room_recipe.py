"""How `room-net` is started, trained and judged."""

from pathlib import Path

import numpy as np
import torch

from tools.training.examples import Corpus
from tools.training.export import stored_weights
from tools.training.network import Network
from tools.training.room_pool import RoomPool
from tools.training.room_validation import RATE, case
from ubss_core import estimate_mixing
from ubss_core.base.progress import no_progress
from ubss_core.metrics import sdr_of_images
from ubss_core.separators import room_net, wiener_net
from ubss_core.separators.room import room_stage
from ubss_core.separators.wiener.network import load_network

WEIGHTS = room_net.WEIGHTS
MINUTES = 85
PEAK_RATE = 1.6e-3
VALIDATION_CASES = 20
new_pool = RoomPool


@torch.no_grad()
def new_network() -> Network:
    """It starts from `wiener-net`, which already knows what sounds look like."""
    first_answer = [0.0] * room_stage.N_OUTPUTS
    first_answer[room_stage.LOG_MIXTURE_WEIGHT] = -2.0  # trust the images more than the mixture, at first
    network = Network(room_stage.N_FEATURES, tuple(first_answer), summaries=True)
    own = network.state_dict()
    for name, weight in stored_weights(wiener_net.WEIGHTS).items():
        if name in ("stem.weight", "skip.weight"):
            own[name] *= 0.3  # the new features start quietly
            own[name][:, : weight.shape[1]] = weight
        elif name.startswith("head."):
            own[name][room_stage.LOG_VARIANCE] = weight[0]
            own[name][[room_stage.IMAGE_GATE, room_stage.FITTED_GATE]] = weight[1] / 2
        else:
            own[name].copy_(weight)
    return network


def validate(weights: Path, corpus: Corpus) -> float:
    """The mean image SDR in dB, blind but for the count."""
    sdrs = []
    for number in range(VALIDATION_CASES):
        truth = case(corpus, number).images
        truth /= truth.sum(axis=0).std()
        mixtures = truth.sum(axis=0)
        direct = estimate_mixing(mixtures, RATE, len(truth), method="onset-delays").mixing
        sdrs.append(
            sdr_of_images(
                truth, room_net.estimate(mixtures, RATE, direct, no_progress, load_network(weights))
            ).mean()
        )
    return float(np.mean(sdrs))

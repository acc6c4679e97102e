"""How `room-net` is started, trained and judged."""

import torch

from tools.training.export import stored_weights
from tools.training.network import Network
from tools.training.room_pool import RoomPool
from ubss_core.separators import wiener_net
from ubss_core.separators.room import stage

MINUTES = 115
PEAK_RATE = 1.6e-3
new_pool = RoomPool


@torch.no_grad()
def new_network() -> Network:
    """It starts from `wiener-net`, which already knows what sounds look like."""
    first_answer = [0.0] * stage.N_OUTPUTS
    first_answer[stage.LOG_MIXTURE_WEIGHT] = -2.0  # trust the images more than the mixture, at first
    network = Network(stage.N_FEATURES, tuple(first_answer), summaries=True)
    own = network.state_dict()
    for name, weight in stored_weights(wiener_net.WEIGHTS).items():
        if name in ("stem.weight", "skip.weight"):
            own[name] *= 0.3  # the new features start quietly
            own[name][:, : weight.shape[1]] = weight
        elif name.startswith("head."):
            own[name][stage.LOG_VARIANCE] = weight[0]
            own[name][[stage.IMAGE_GATE, stage.FITTED_GATE]] = weight[1] / 2
        else:
            own[name].copy_(weight)
    return network

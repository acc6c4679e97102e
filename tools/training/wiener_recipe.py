"""How `wiener-net` is started, trained and judged."""

from tools.training import wiener_validation
from tools.training.network import Network
from tools.training.pool import Pool
from ubss_core.separators import wiener_net
from ubss_core.separators.wiener.stage import N_FEATURES

WEIGHTS = wiener_net.WEIGHTS
MINUTES = 210
PEAK_RATE = 2.2e-3
new_pool = Pool
validate = wiener_validation.validate


def new_network() -> Network:
    return Network(N_FEATURES, (0.0, 0.4))  # no correction, and a gate that keeps some of the estimate

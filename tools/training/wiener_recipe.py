"""How `wiener-net` is started, trained and judged."""

from pathlib import Path

import numpy as np

from tools.training.examples import Corpus, Example, draw
from tools.training.network import Network
from tools.training.pool import Pool
from ubss_core.base.arrays import Array
from ubss_core.base.progress import no_progress
from ubss_core.separators import wiener_net
from ubss_core.separators.wiener.network import load_network
from ubss_core.separators.wiener.stage import N_FEATURES

WEIGHTS = wiener_net.WEIGHTS
MINUTES = 106
PEAK_RATE = 2.2e-3
new_pool = Pool

# (kind, channels, sources) -> how many mixtures
VALIDATION = {
    ("speech", 2, 4): 12,
    ("speech", 2, 3): 6,
    ("speech", 3, 5): 3,
    ("stems", 2, 3): 6,
    ("music", 3, 4): 2,
    ("any", 2, 4): 3,
}
RATE = 16_000
SECONDS = 6


def new_network() -> Network:
    return Network(N_FEATURES, (0.0, 0.4))  # no correction, and a gate that keeps some of the estimate


def validation_set(corpus: Corpus) -> list[Example]:
    rng = np.random.default_rng(0)
    return [
        draw(rng, corpus, kind, (n_channels, n_sources), RATE, SECONDS * RATE, plain=True)
        for (kind, n_channels, n_sources), count in VALIDATION.items()
        for _ in range(count)
    ]


def mean_sdr(example: Example, sources: Array) -> float:
    """In dB, over the sources (M, k)."""
    errors = np.sum((sources - example.sources) ** 2, axis=1)
    return float(np.mean(10 * np.log10(np.sum(example.sources**2, axis=1) / errors)))


def validate(weights: Path, corpus: Corpus) -> float:
    """The mean SDR in dB."""
    network = load_network(weights)
    sdrs = [
        mean_sdr(example, wiener_net.estimate(example.stretch, no_progress, network))
        for example in validation_set(corpus)
    ]
    return float(np.mean(sdrs))

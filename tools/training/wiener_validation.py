"""`wiener-net` on held-out sound, with the true matrix: python -m tools.training.wiener_validation FOLDER"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import fft

from tools.tables import print_table
from tools.training import corpus
from tools.training.examples import Corpus, Example, draw
from ubss_core.base.arrays import Array
from ubss_core.base.progress import no_progress
from ubss_core.separators import wiener_net
from ubss_core.separators.wiener.local import local_sources
from ubss_core.separators.wiener.network import load_network

# (kind, channels, sources, rate) -> how many mixtures
GROUPS = {
    ("speech", 2, 3, 16_000): 8,
    ("speech", 2, 4, 16_000): 12,
    ("speech", 3, 4, 16_000): 4,
    ("speech", 3, 5, 16_000): 4,
    ("stems", 2, 3, 16_000): 8,
    ("music", 3, 4, 16_000): 4,
    ("any", 2, 4, 16_000): 4,
    ("speech", 2, 3, 44_100): 4,
    ("speech", 2, 4, 44_100): 4,
    ("speech", 3, 4, 44_100): 4,
    ("stems", 2, 3, 44_100): 4,
}
SECONDS = 5
TREBLE_HZ = 4000
KIND_NAMES = {"speech": "Speech", "stems": "Instrument parts", "music": "Music", "any": "Any kind"}


def groups(held_out: Corpus) -> Iterator[tuple[str, list[Example]]]:
    rng = np.random.default_rng(0)
    for (kind, n_channels, n_sources, rate), count in GROUPS.items():
        shape = (n_channels, n_sources)
        examples = [draw(rng, held_out, kind, shape, rate, SECONDS * rate, plain=True) for _ in range(count)]
        yield f"{KIND_NAMES[kind]}, {n_channels} × {n_sources}, {rate / 1000:g} kHz", examples


def sdrs(example: Example, sources: Array) -> tuple[float, float]:
    """In dB: the mean SDR of the sources (M, k), and that of all their treble together."""
    truth, errors = (np.abs(fft.rfft(rows)) ** 2 for rows in (example.sources, sources - example.sources))
    treble = fft.rfftfreq(sources.shape[1], 1 / example.stretch.sample_rate) > TREBLE_HZ
    whole = np.mean(10 * np.log10(truth.sum(axis=1) / errors.sum(axis=1)))
    return float(whole), float(10 * np.log10(truth[:, treble].sum() / errors[:, treble].sum()))


def _scored(example: Example, network: Any) -> tuple[float, float]:
    return sdrs(example, wiener_net.estimate(example.stretch, no_progress, network))


def validate(weights: Path, held_out: Corpus) -> float:
    """The mean SDR in dB."""
    network = load_network(weights)
    return float(np.mean([_scored(each, network)[0] for _, group in groups(held_out) for each in group]))


def rows(held_out: Corpus) -> Iterator[list[str]]:
    yield ["Sources", "Mixtures", "Starting estimate", "`wiener-net`", "Above 4 kHz"]
    network = load_network(wiener_net.WEIGHTS)
    for name, group in groups(held_out):
        start = np.mean([sdrs(each, local_sources(each.stretch))[0] for each in group])
        whole, treble = np.mean([_scored(each, network) for each in group], axis=0)
        yield [name, str(len(group)), f"{start:.1f}", f"{whole:.1f}", f"{treble:.1f}"]


if __name__ == "__main__":
    print_table("SDR in dB", rows(corpus.load(Path(sys.argv[1]), "validation")))

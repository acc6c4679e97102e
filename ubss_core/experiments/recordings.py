"""Our stand-ins for the 2009 paper's four sets of recordings."""

from typing import Any

from ubss_core.base.arrays import Array
from ubss_core.scenes.sources import CLIP_RATE, SETS, load_sources, title

SNRS_DB = (5, 10, 15, 20, 25, 30, 35)
# The best of a small grid, on other draws than the trials'
SSD_IN_NOISE: dict[str, Any] = {"epsilon": 0.1, "loudest": 0.05}
OUR_THRESHOLDS = (
    "The paper sets ε by experiment and gives no value for noise. At ε = 0.01 almost no noisy point "
    "passes, so we use 0.1 and the loudest 5% of points at every SNR."
)
OUR_SPEECH = "Our voices are other recordings than the paper's, at its length and at equal levels."
OUR_INSTRUMENTS = "Our instruments are sampled ones playing one score, so their partials often coincide."


def recordings(group: str, n_sources: int = 4) -> tuple[tuple[str, ...], Array]:
    """The names and the signals (M, n) of a set, at the paper's length."""
    keys, samples = SETS[group][:n_sources], 60_000 if group == "speech" else 80_000
    return tuple(map(title, keys)), load_sources(keys, samples / CLIP_RATE)

"""The built-in sources: demo clips and synthetic signals, by key such as "speech/male_italian"."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from ubss_core.base.arrays import Array
from ubss_core.base.checks import as_seed
from ubss_core.base.errors import InputError
from ubss_core.base.limits import MAX_MINUTES
from ubss_core.base.paths import ASSETS

CLIP_RATE = 16_000
CLIP_SECONDS = 8
CLIP_RMS = 0.05

# The 2009 paper's four sets, in its order. Speech has two spare voices for mixtures of five and six.
_CLIP_NAMES = {
    "instruments": "guitar drums bass keyboard",
    "speech": "female_english male_italian female_french male_english_reader "
    "female_russian male_english_cards",
    "sounds": "bell car airplane train",
    "music": "classical rock jazz pop",
}
SETS = {group: tuple(f"{group}/{name}" for name in names.split()) for group, names in _CLIP_NAMES.items()}
CLIPS = tuple(key for keys in SETS.values() for key in keys)


def sparse(rng: np.random.Generator, n: int) -> Array:
    """Gaussian samples with 90 % of them zeroed (2009, section VII-A)."""
    return rng.standard_normal(n) * (rng.permutation(n) < n // 10)


SYNTHETIC: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "sparse": sparse,
    "sub_gaussian": lambda rng, n: np.arcsinh(rng.standard_normal(n)),  # 2006, section 6
    "super_gaussian": lambda rng, n: np.sinh(rng.standard_normal(n)),
    "uniform": lambda rng, n: rng.uniform(-1, 1, n),
    "sine": lambda rng, n: np.sin(2 * np.pi * (rng.uniform(0.01, 0.05) * np.arange(n) + rng.random())),
}
BUILT_IN = CLIPS + tuple(f"synthetic/{kind}" for kind in SYNTHETIC)


def title(key: str) -> str:
    """ "speech/male_italian" -> "Male Italian"."""
    return key.rpartition("/")[2].replace("_gaussian", "-Gaussian").replace("_", " ").title()


def located(name: str) -> Path:
    """A file's path, or else that of the demo clip with this key."""
    return ASSETS / "clips" / f"{name}.flac" if name in CLIPS and not Path(name).is_file() else Path(name)


@cache
def _clip(key: str) -> Array:
    return soundfile.read(ASSETS / "clips" / f"{key}.flac")[0]


def load_sources(keys: Sequence[str], seconds: float = CLIP_SECONDS, seed: int = 0) -> Array:
    """Built-in sources at 16 kHz and an RMS of about 0.05, (M, n). Clips loop after 8 s."""
    if isinstance(keys, str):
        raise InputError(f"Give a list of sources, such as [{keys!r}].", "sources")
    if not 1 / CLIP_RATE <= seconds <= 60 * MAX_MINUTES:
        raise InputError(
            f"Sources last from one sample to {60 * MAX_MINUTES} s, not {seconds:g} s.", "seconds"
        )
    n_samples, seed = round(seconds * CLIP_RATE), as_seed(seed)
    rows = []
    for position, key in enumerate(keys):
        if key not in BUILT_IN:
            raise InputError(f"Unknown source {key!r}. Choose from {', '.join(BUILT_IN)}.", "sources")
        if key in CLIPS:
            rows.append(np.resize(_clip(key), n_samples))
        else:
            signal = SYNTHETIC[key.partition("/")[2]](np.random.default_rng([seed, position]), n_samples)
            rows.append(signal * CLIP_RMS / (signal.std() or 1))
    return np.array(rows)

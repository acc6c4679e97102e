"""One colour for each source and each method, on every page and in the report."""

from typing import Any
from zlib import crc32

# Okabe and Ito's colour-blind-safe set, with a purple and a grey in place of their yellow and black
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a63d2", "#8c8c8c")
NEUTRAL = "#7d8799"

# Other hues than the sources'. An estimator has the colour of the separator that it was published with.
_METHODS = {
    "#e0405f": ("ggd-mmse", "ssd"),
    "#9b59d0": ("ggd-map", "natural-gradient", "ssd-ratio"),
    "#4477dd": ("l1",),
    "#33b5d8": ("focuss",),
    "#2a9d6f": ("subspace", "direction-kmeans"),
    "#c9a820": ("mask", "ratio-histogram"),
    "#ee7733": ("wiener-net", "local-pca", "room-net", "onset-delays"),
    "#a5673f": ("wiener-nmf", "cacgmm"),
    "#d6569b": ("duet", "duet-histogram"),
    "#6f6fe0": ("fastica", "auxiva"),
    "#b07aa1": ("ilrma",),
    NEUTRAL: ("pinv",),
    "#8aa65a": ("oracle-mask",),
    "#5f9ea0": ("oracle-wiener",),
}
_OTHERS = ("#00a6a6", "#b8860b", "#7a9a01", "#c2477f", "#5b7f95", "#cd6b4f")  # for users' own methods


def method_colour(name: str) -> str:
    other = _OTHERS[crc32(name.encode()) % len(_OTHERS)]
    return next((colour for colour, names in _METHODS.items() if name in names), other)


def owner_palette(nobody: str) -> dict[str, Any]:
    """A marker's colour scale in which 0 is `nobody`, and i + 1 is source i."""
    scale = [[i / len(COLOURS), colour] for i, colour in enumerate([nobody, *COLOURS])]
    return {"colorscale": scale, "cmin": 0, "cmax": len(COLOURS)}

"""One colour for each source and each method, on every page and in the report."""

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
    "#ee7733": ("wiener-net", "local-pca"),
    "#a5673f": ("wiener-nmf",),
    "#8aa65a": ("oracle-mask",),
    "#5f9ea0": ("oracle-wiener",),
}


def method_colour(name: str) -> str:
    return next((colour for colour, names in _METHODS.items() if name in names), NEUTRAL)

"""The waveforms of one trial, as the papers show them."""

from collections.abc import Sequence

import numpy as np

from ubss_core.experiments.base import Exhibit
from ubss_core.plots import figures
from ubss_core.plots.figures import Figure


def separated(
    shown: Exhibit, methods: Sequence[str], samples: int | None = None, *, with_mixtures: bool = True
) -> list[Figure]:
    """The first `samples` of the sources, the mixtures, and each method's estimates at the true scale."""
    peaks = np.abs(shown.sources[:, :samples]).max(axis=1)
    return [
        figures.waveforms("True sources", shown.sources[:, :samples], shown.names),
        *([figures.waveforms("Mixtures", shown.mixtures[:, :samples])] if with_mixtures else []),
        *(
            figures.waveforms(f"Estimated by {m}", shown.estimates[m][:, :samples], shown.names, peaks)
            for m in methods
        ),
    ]

"""The figures of results: separations, comparisons, sweeps, the papers and listening tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from ubss_core.base.checks import as_sample_rate, as_signals
from ubss_core.base.errors import InputError
from ubss_core.pipeline.diagnosis import Diagnosis
from ubss_core.plots import compare, figures, separate, sweeps
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.gallery.common import Subject, as_plotly, opened
from ubss_core.plots.labels import for_plot
from ubss_core.scenes import runs
from ubss_core.scenes.suiting import compared_runs


def waveforms(signals: ArrayLike, names: Sequence[str] | None = None) -> Figure:
    """Signals (k, n), one above another at one scale."""
    rows, labels = _named(signals, names)
    return as_plotly(figures.waveforms("", rows, labels, np.full(len(rows), np.abs(rows).max() or 1)))


def spectrograms(signals: ArrayLike, sample_rate: int, names: Sequence[str] | None = None) -> Figure:
    """The player's mel spectrograms of signals (k, n), on one scale."""
    rows, labels = _named(signals, names)
    return as_plotly(separate.spectrograms(rows, as_sample_rate(sample_rate), labels))


def variances(scene: Subject = None, *, source: int = 1, **changes: Any) -> Figure:
    """A separated source's power over time in its strongest bin, against one variance for all of it."""
    outcome = runs.run(*opened(scene, changes))
    if source not in range(1, len(outcome.names) + 1):
        raise InputError(f"The sources are numbered 1 to {len(outcome.names)}.", "source")
    index = source - 1
    return as_plotly(
        separate.variances(outcome.sources[index], outcome.scene.sample_rate, outcome.names[index], index)
    )


def losses(diagnosis: Diagnosis) -> Figure:
    """Separate's bar, from what `ubss.diagnose` returns."""
    return as_plotly(separate.losses(diagnosis))


def method_scores(scene: Subject = None, **changes: Any) -> Figure:
    """Compare's bars, for the methods in `compared`."""
    settings, built = opened(scene, changes)
    outcomes = {name: runs.run(run, built) for name, run in compared_runs(settings).items()}
    if not outcomes:
        raise InputError("None of the compared methods suits this scene. Name others.", "compared")
    return as_plotly(compare.bars(outcomes))


def sweep(table: Any, measure: str | None = None, method: str | None = None) -> Figure:
    """Explore's curves, or one method's heat map, from the table that `ubss.sweep` returns."""
    return as_plotly(sweeps.sweep_figure(table, measure, method))


def paper(reproduction: Any) -> list[Figure]:
    """The figures of one of `ubss.reproduce`'s results."""
    return list(map(as_plotly, reproduction.figures))


def listening_test(results: Any) -> dict[str, Figure]:
    """The Results page's figures by name, from `ubss.listening.results(code)`."""
    return results.figures


def _named(signals: ArrayLike, names: Sequence[str] | None) -> tuple[np.ndarray, list[str]]:
    rows = as_signals(signals, "signals", "signals")
    if len(rows) > len(COLOURS) or (names is not None and len(names) != len(rows)):
        raise InputError(f"Give up to {len(COLOURS)} signals, and a name for each or none.", "signals")
    return rows, [for_plot(name) for name in names or (f"Signal {i + 1}" for i in range(len(rows)))]

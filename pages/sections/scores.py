"""Tables of scores."""

import numpy as np
import streamlit as st

from pages.ui import frame
from ubss_core import metrics
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings
from ubss_core.signals.statistics import kurtosis
from ubss_core.studio import stages
from ubss_core.studio.cache import remember

SIR_HELP = "The sources' energy over the error's, after matching order, sign and scale (2009, eq. 28)."
COLUMNS = {
    "SIR (eq. 28)": ("%.1f dB", SIR_HELP),
    "SDR": ("%.1f dB", "BSS Eval: all distortion"),
    "SIR": ("%.1f dB", "BSS Eval: what is left of the other sources"),
    "SAR": ("%.1f dB", "BSS Eval: artifacts"),
    "ε_A": ("%.1e", "The matrix's error (2009, eq. 31)"),
    "Time": ("%.2f s", "The separator alone, without estimating the matrix"),
    "Kurtosis": ("%.1f", "The estimate's; negative is sub-Gaussian"),
    "True kurtosis": ("%.1f", None),
}


def per_source(settings: Settings, outcome: Outcome) -> None:
    bss, truth, scores = _bss(settings, outcome), outcome.scene.sources, outcome.scores
    if bss and scores and truth is not None:
        ours, theirs = remember(("kurtosis", run_key(settings)), lambda: kurtosis([scores.matched, truth]))
        figures = {"SIR (eq. 28)": scores.source_sir, "SDR": bss.sdr, "SIR": bss.sir, "SAR": bss.sar}
        _table({"Source": outcome.names} | figures | {"Kurtosis": ours, "True kurtosis": theirs})


def per_method(runs: dict[str, tuple[Settings, Outcome]]) -> None:
    """BSS Eval is the mean over the sources that have a score."""
    rows = []
    for label, (settings, outcome) in runs.items():
        row: dict[str, object] = {"Method": label}
        bss, truth = _bss(settings, outcome), outcome.scene.mixing
        if bss and outcome.scores and truth is not None:
            row["SIR (eq. 28)"] = outcome.scores.sir
            for name, values in (("SDR", bss.sdr), ("SIR", bss.sir), ("SAR", bss.sar)):
                row[name] = np.ma.masked_invalid(values).mean()
            if not settings.true_matrix or settings.own_matrices:
                row["ε_A"] = metrics.mixing_error(truth, outcome.separation.mixing)
        rows.append(row | {"Time": outcome.seconds})
    _table(rows)


def _bss(settings: Settings, outcome: Outcome) -> metrics.BssEval | None:
    with frame.working(f"Scoring {settings.method}…") as progress:
        return stages.bss_scores(settings, outcome, progress)


def _table(data: object) -> None:
    config = {
        name: st.column_config.NumberColumn(format=shape, help=tip) for name, (shape, tip) in COLUMNS.items()
    }
    st.dataframe(data, hide_index=True, column_config=config, placeholder="silent", height="content")

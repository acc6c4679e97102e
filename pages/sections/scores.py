"""Tables of scores."""

import numpy as np
import streamlit as st

from pages.ui import frame
from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.image_criteria import ImageScores
from ubss_core.scenes.arguments import run_key
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.settings import Settings
from ubss_core.signals.statistics import kurtosis
from ubss_core.spatial.panned import Panned
from ubss_core.studio import stages
from ubss_core.studio.cache import remember

EQ_28 = "SIR (eq. 28)"
SIR_HELP = "The sources' energy over the error's, after matching order, sign and scale (2009, eq. 28)."
SDR_HELP = "The true image's energy over the error's, with no rescaling. It is the mean over the sources."
OVERALL = {"SIR": ("SIR, all sources", SIR_HELP), "SDR": ("Image SDR", SDR_HELP)}
COLUMNS = {
    EQ_28: ("%.1f dB", SIR_HELP),
    "SDR": ("%.1f dB", "BSS Eval: all distortion"),
    "ISR": ("%.1f dB", "BSS Eval: how far the source has moved or been filtered"),
    "SIR": ("%.1f dB", "BSS Eval: what is left of the other sources"),
    "SAR": ("%.1f dB", "BSS Eval: artifacts"),
    "Expected SDR": ("%.0f dB", "Judged from the recording alone, for the networks only"),
    "ε_A": ("%.1e", "The matrix's error (2009, eq. 31)"),
    "Time": ("%.2f s", "The separator alone, without estimating the matrix"),
    "Kurtosis": ("%.1f", "The estimate's; negative is sub-Gaussian"),
    "True kurtosis": ("%.1f", None),
}


def per_source(settings: Settings, outcome: Outcome) -> None:
    columns: dict[str, object] = {"Source": outcome.names}
    columns |= _criteria(settings, outcome)
    if outcome.scene.mixing is not None and outcome.scene.sources is not None:
        both = [outcome.sources, outcome.scene.sources]
        ours, theirs = remember(("kurtosis", run_key(settings)), lambda: kurtosis(both))
        columns |= {"Kurtosis": ours, "True kurtosis": theirs}
    _table(columns)


def per_method(runs: dict[str, tuple[Settings, Outcome]]) -> None:
    """BSS Eval is the mean over the sources that have a score."""
    rows = []
    for label, (settings, outcome) in runs.items():
        row: dict[str, object] = {"Method": label}
        row |= {
            name: np.ma.masked_invalid(each).mean() for name, each in _criteria(settings, outcome).items()
        }
        if outcome.scores and (truth := outcome.scene.mixing) is not None:
            row[EQ_28] = outcome.scores.sir
            if isinstance(outcome.separation.spatial, Panned) and (
                not settings.true_matrix or settings.own_matrices
            ):
                row["ε_A"] = metrics.mixing_error(truth, outcome.separation.mixing)
        if not outcome.scores and np.isfinite(expected := outcome.separation.expected_sdr).any():
            row["Expected SDR"] = np.nanmean(expected)
        rows.append(row | {"Time": outcome.seconds})
    _table(rows)


def _criteria(settings: Settings, outcome: Outcome) -> dict[str, Array]:
    """Each source's scores: of its image in a room, and else of the mono source. None without truth."""
    with frame.working(f"Scoring {settings.method}…") as progress:
        bss = stages.bss_scores(settings, outcome, progress)
    if bss is None or outcome.scores is None:
        return {}
    if isinstance(bss, ImageScores):
        return {"SDR": bss.sdr, "ISR": bss.isr, "SIR": bss.sir, "SAR": bss.sar}
    return {EQ_28: outcome.scores.source_sir, "SDR": bss.sdr, "SIR": bss.sir, "SAR": bss.sar}


def _table(data: object) -> None:
    config = {
        name: st.column_config.NumberColumn(format=shape, help=tip) for name, (shape, tip) in COLUMNS.items()
    }
    st.dataframe(data, hide_index=True, column_config=config, placeholder="–", height="content")

"""A sweep's results: curves for one setting, a heat map for two. Each point carries its coordinates."""

from textwrap import fill

import numpy as np
import pandas as pd

from pages.ui.text import for_plot
from ubss_core.experiments.axes import AXES
from ubss_core.experiments.sweeps import Sweep
from ubss_core.plots.figures import MATRIX_ERROR, SIR, Figure, axis, compare, figure

MEASURES = {"sir_db": "SIR (dB)", "mixing_error": "Matrix error"}
FAILED = "#d9480f"


def curves(plan: Sweep, table: pd.DataFrame, measure: str) -> Figure:
    ((name, values),) = plan.vary
    scale, place = ("log", np.log10) if AXES[name].log else ("linear", np.asarray)
    low, high = place([values[0], values[-1]]).tolist()
    pad = 0.05 * (high - low) or 1
    xaxis = axis(AXES[name].label, type=scale, range=[low - pad, high + pad], zeroline=False)
    xaxis |= {"tickvals": values, "ticktext": [f"{value:g}" for value in values]}
    done = table[table["error"] == ""]
    drawn = compare("", done, name, measure, xaxis, SIR if measure == "sir_db" else MATRIX_ERROR)
    for trace in drawn["data"]:
        trace["customdata"] = [{"method": trace["name"], name: x} for x in trace["x"]]
    failed = table[table["error"] != ""].drop_duplicates(name)
    if len(failed):
        crosses = {"x": failed[name].tolist(), "y": [0.04] * len(failed), "yaxis": "y2", "name": "failed"}
        crosses |= {
            "mode": "markers",
            "marker": {"symbol": "x", "size": 13, "color": FAILED},
            "hoverinfo": "text",
        }
        drawn["data"].append(
            crosses | {"text": [for_plot(fill(text, 50)).replace("\n", "<br>") for text in failed["error"]]}
        )
    drawn["layout"] |= {"yaxis2": {"overlaying": "y", "range": [0, 1], "visible": False}, "margin": {"t": 8}}
    drawn["layout"]["uirevision"] = f"{hash(plan)} {measure}"
    return drawn


def heat_map(plan: Sweep, table: pd.DataFrame, measure: str, method: str) -> Figure:
    """One method's means, on the colour scale of all methods'."""
    (across, xs), (up, ys) = plan.vary
    cells = (
        table.assign(failed=table["error"] != "").groupby(["method", up, across])[[measure, "failed"]].mean()
    )
    means = cells[measure].astype(float)
    shades = means if measure == "sir_db" else -np.log10(means.clip(1e-12))
    grid = [[(method, y, x) for x in xs] for y in ys]

    def text(cell: tuple) -> str:
        if cell not in means:
            return ""
        return (
            "failed"
            if np.isnan(means[cell])
            else format(means[cell], ".1f" if measure == "sir_db" else ".0e")
        )

    known = shades.dropna().to_dict()
    trace = {
        "type": "heatmap",
        "z": [[known.get(cell) for cell in row] for row in grid],
        "text": [[text(cell) for cell in row] for row in grid],
        "customdata": [[{"method": method, up: y, across: x} for x in xs] for y in ys],
        "zmin": min(known.values(), default=0),
        "zmax": max(known.values(), default=1),
    }
    trace |= {"colorscale": "Viridis", "showscale": False, "xgap": 2, "ygap": 2, "hoverongaps": False}
    trace |= {"texttemplate": "%{text}", "hovertemplate": "%{text}<extra></extra>"}
    xaxis, yaxis = (
        axis(AXES[name].label, tickvals=list(range(len(values))), ticktext=[f"{v:g}" for v in values])
        | {"showgrid": False, "zeroline": False, "ticks": "", "range": [-0.5, len(values) - 0.5]}
        for name, values in plan.vary
    )
    return figure(
        f"{method}: {MEASURES[measure]}", [trace], xaxis=xaxis, yaxis=yaxis, uirevision=str(hash(plan))
    )

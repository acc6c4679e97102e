"""A sweep's results: curves for one setting, a heat map for two. Each point carries its coordinates."""

from textwrap import fill

import numpy as np
import pandas as pd

from ubss_core.base.errors import InputError
from ubss_core.plots.figures import MATRIX_ERROR, Figure, axis, compare, figure
from ubss_core.plots.labels import for_plot
from ubss_core.scenes.axes import AXES, ESTIMATOR, Value, written

MEASURES = {"sir_db": "SIR (dB)", "sdr_db": "Image SDR (dB)", "mixing_error": "Matrix error"}
FAILED = "#d9480f"


Vary = tuple[tuple[str, tuple[Value, ...]], ...]  # each axis's name and values


def sweep_figure(table: pd.DataFrame, measure: str | None = None, method: str | None = None) -> Figure:
    """Explore's picture of a table from `sweep`: curves, or for two settings one method's heat map."""
    vary = tuple((name, tuple(table[name].unique().tolist())) for name in table if name in AXES)
    measures = [name for name in MEASURES if name in table]
    if not vary or not measures:
        raise InputError(
            "This is not a sweep's table. Give what `sweep` returned, or its CSV read by pandas."
        )
    methods = table["method"].unique().tolist()
    for given, known in (measure, measures), (method, methods):
        if given not in (None, *known):
            raise InputError(f"The table has no {given!r}. Choose from {', '.join(known)}.")
    table = table.assign(error=table["error"].astype(object).fillna(""))  # as it comes from a CSV
    if len(vary) == 2:
        return heat_map(vary, table, measure or measures[0], method or methods[0])
    return curves(vary, table[table["method"] == method] if method else table, measure or measures[0])


def curves(vary: Vary, table: pd.DataFrame, measure: str) -> Figure:
    ((name, values),) = vary
    if name == ESTIMATOR:
        xaxis = axis(AXES[name].label, type="category", categoryarray=values, range=[-0.5, len(values) - 0.5])
    else:
        scale, place = ("log", np.log10) if AXES[name].log and values[0] > 0 else ("linear", np.asarray)
        low, high = place([values[0], values[-1]]).tolist()
        pad = 0.05 * (high - low) or 1
        xaxis = axis(AXES[name].label, type=scale, range=[low - pad, high + pad], zeroline=False)
    xaxis |= {"tickvals": values, "ticktext": list(map(written, values))}
    yaxis = MATRIX_ERROR if measure == "mixing_error" else axis(MEASURES[measure])
    drawn = compare("", table[table["error"] == ""], name, measure, xaxis, yaxis, bars=name == ESTIMATOR)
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
    drawn["layout"]["uirevision"] = f"{hash(vary)} {measure}"
    return drawn


def heat_map(vary: Vary, table: pd.DataFrame, measure: str, method: str) -> Figure:
    """One method's means, on the colour scale of all methods'."""
    (across, xs), (up, ys) = vary
    means = table.groupby(["method", up, across])[measure].mean().astype(float)
    in_decibels = measure != "mixing_error"
    shades = means if in_decibels else -np.log10(means.clip(1e-12))
    grid = [[(method, y, x) for x in xs] for y in ys]

    def text(cell: tuple) -> str:
        if cell not in means:
            return ""
        return "failed" if np.isnan(means[cell]) else format(means[cell], ".1f" if in_decibels else ".0e")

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
        axis(AXES[name].label, tickvals=list(range(len(values))), ticktext=list(map(written, values)))
        | {"showgrid": False, "zeroline": False, "ticks": "", "range": [-0.5, len(values) - 0.5]}
        for name, values in vary
    )
    return figure(
        f"{method}: {MEASURES[measure]}", [trace], xaxis=xaxis, yaxis=yaxis, uirevision=str(hash(vary))
    )

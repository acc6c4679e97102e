"""The figures of EM."""

from collections.abc import Sequence

import numpy as np

from ubss_core.nullspace.ggd import Ggd
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure
from ubss_core.plots.labels import for_plot
from ubss_core.plots.views.learning import Marginals
from ubss_core.separators.ggd_mmse import Learned

NAMED_SHAPES = {-0.95: "nearly uniform", 0: "Gaussian", 1: "Laplace"}


def curves(learned: Learned, truth: Ggd | None, names: Sequence[str], n_iter: int) -> Figure:
    """β above σ², against the iteration (2009, Fig. 6)."""
    traces = []
    for field, axis in (("beta", "y"), ("variance", "y2")):
        for i, name in enumerate(names):
            style = {"yaxis": axis, "name": for_plot(name), "legendgroup": str(i), "showlegend": False}
            solid = {"mode": "lines+markers", "line": {"color": COLOURS[i], "width": 3}}
            traces.append(style | solid | {"y": getattr(learned, field)[:, i], "showlegend": field == "beta"})
            if truth is not None:
                dotted = {"mode": "lines", "line": {"color": COLOURS[i], "dash": "dot"}, "hoverinfo": "y"}
                traces.append(
                    style | dotted | {"x": [0, max(n_iter, 1)], "y": [getattr(truth, field)[i]] * 2}
                )
    if truth is not None:  # one entry in the legend stands for all the dotted lines
        dotted = {"mode": "lines", "line": {"color": NEUTRAL, "dash": "dot"}}
        traces.append(dotted | {"x": [None], "y": [None], "name": "True, never seen"})
    wide = learned.variance.max() > 20 * learned.variance.min()
    scale = (
        {"type": "log", "exponentformat": "power"} if wide else {"range": [0, 1.25 * learned.variance.max()]}
    )
    layout = {
        "showlegend": True,
        "margin": {"t": 8},
        "xaxis": {
            "title": {"text": "Iteration"},
            "range": [-0.3, n_iter + 0.3],
            "anchor": "y2",
            "zeroline": False,
        },
        "yaxis": {"title": {"text": "Shape β"}, "domain": [0.53, 1]},
        "yaxis2": {"title": {"text": "Variance σ²"}, "domain": [0, 0.47]} | scale,
    }
    return {"data": traces, "layout": layout}


def densities(marginals: Marginals, model: Ggd, names: Sequence[str]) -> Figure:
    """One panel a source: its histogram under the model's density."""
    traces = []
    seen = np.log10(marginals.densities[marginals.densities > 0])
    layout: Figure = {
        "showlegend": False,
        "bargap": 0,
        "margin": {"t": 8},
        "grid": {"rows": 1, "columns": len(names), "pattern": "coupled", "xgap": 0.08},
        "yaxis": {
            "type": "log",
            "range": [seen.min() - 0.3, seen.max() + 0.3],
            "dtick": 1,
            "title": {"text": "Density"},
        },
    }
    fitted = np.exp(model.log_density(marginals.centres))
    for i, name in enumerate(names):
        panel = {"x": marginals.centres[i], "xaxis": f"x{i + 1}", "name": for_plot(name)}
        bars = {"type": "bar", "y": marginals.densities[i], "marker": {"color": COLOURS[i], "opacity": 0.35}}
        traces += [panel | bars, panel | {"y": fitted[i], "line": {"color": COLOURS[i], "width": 3}}]
        layout[f"xaxis{i + 1}"] = {"title": {"text": f"β = {model.beta[i]:.1f}"}, "zeroline": False}
    return {"data": traces, "layout": layout}


def shapes(beta: float) -> Figure:
    """Unit-variance densities: the named ones, and this β (2009, Fig. 4)."""
    values = np.linspace(-3, 3, 401)
    lines = [{"color": NEUTRAL, "dash": dash} for dash in ("dot", "solid", "dash")] + [
        {"color": COLOURS[5], "width": 4}
    ]
    labels = [f"β = {b:g}, {name}".replace("-", "−") for b, name in NAMED_SHAPES.items()] + [f"β = {beta:g}"]
    heights = np.exp(Ggd.of([*NAMED_SHAPES, beta]).log_density(values))
    traces = [
        {"x": values, "y": y, "name": label, "line": line}
        for y, label, line in zip(heights, labels, lines, strict=True)
    ]
    axes = {"xaxis": {"zeroline": False}, "yaxis": {"title": {"text": "Density"}, "range": [0, 1.3]}}
    return {"data": traces, "layout": axes | {"margin": {"t": 8}}}

"""Source space, the posterior along the line of solutions, and each answer's score."""

import numpy as np

from ubss_core.plots.colours import COLOURS, NEUTRAL, method_colour
from ubss_core.plots.figures import Figure, axis, figure
from ubss_core.plots.views.geometry import Line

# Each answer's label, the method that gives it, and a symbol that 2-D and 3-D plots both have
ANSWERS = {
    "l2": ("l2 (A⁺x)", "pinv", "square"),
    "l1": ("l1", "l1", "diamond"),
    "Lp": ("Lp (mode)", "ggd-map", "cross"),
    "mean": ("Mean", "ggd-mmse", "circle"),
}
TRUTH = {"color": "#12a56b", "symbol": "circle-open", "line": {"width": 3}}
SURFACE = "#e9b949"


def _marks(line: Line) -> list[tuple[str, float, dict]]:
    marks = [
        (label, line.answers[name], {"color": method_colour(method), "symbol": symbol})
        for name, (label, method, symbol) in ANSWERS.items()
    ]
    return [*marks, ("True s", line.truth, TRUTH)]


def source_space(line: Line) -> Figure:
    marks = _marks(line)
    needed = max(np.abs(line.at([z for _, z, _ in marks])).max(), np.abs(line.surface).max())
    reach = 1.3 * needed

    def xyz(points: np.ndarray, kind: str = "scatter3d") -> dict:
        return dict(zip("xyz", points, strict=True)) | {
            "type": kind,
            "hoverinfo": "skip",
            "showlegend": False,
        }

    def sheet(mesh: np.ndarray, name: str, colour: str, opacity: float) -> dict:
        flat = {"colorscale": [[0, colour], [1, colour]], "showscale": False, "opacity": opacity}
        quiet = {letter: {"highlight": False} for letter in "xyz"}
        return xyz(mesh, "surface") | flat | {"name": name, "showlegend": True, "contours": quiet}

    turns = np.linspace(0, 2 * np.pi, 41)
    disc = (line.plane @ [np.cos(turns), np.sin(turns)])[:, None] * np.array([[0], [reach]])
    solutions = {"mode": "lines", "line": {"color": "#33b5d8", "width": 6}, "name": "Solutions"}
    traces = [
        sheet(disc, "Row space", NEUTRAL, 0.25),
        sheet(line.surface, "Prior's level surface", SURFACE, 0.3),
        xyz(line.at(np.linspace(-2, 2, 81) * reach)) | solutions | {"showlegend": True},
    ]
    for label, z, marker in marks:
        dot = {"mode": "markers", "name": label, "hoverinfo": "name+x+y+z"}
        traces.append(xyz(line.at([z])) | dot | {"marker": marker | {"size": 9 if marker is TRUTH else 6}})
    for i, tip in enumerate(0.85 * reach * np.eye(3)):  # axes through the origin, in place of Plotly's walls
        words = {"text": ["", f"Source {i + 1}"], "textfont": {"color": COLOURS[i], "size": 14}}
        stroke = {
            "mode": "lines+text",
            "line": {"color": COLOURS[i], "width": 2},
            "textposition": "middle right" if i == 2 else "bottom center",
        }
        traces.append(xyz(np.outer(tip, [-1, 1])) | words | stroke)
    walls = {f"{x}axis": {"range": [-reach, reach], "visible": False, "hoverformat": ".2f"} for x in "xyz"}
    scene = walls | {"aspectmode": "cube", "camera": {"eye": {"x": 1.15, "y": 0.5, "z": 0.45}}}
    return figure("Source space (drag to turn it)", traces, scene=scene)


def posterior(line: Line) -> Figure:
    curve = {"x": line.latent, "y": line.density, "mode": "lines", "fill": "tozeroy", "hoverinfo": "skip"}
    traces = [
        curve | {"line": {"color": "#33b5d8"}, "fillcolor": "rgba(51,181,216,0.15)", "showlegend": False}
    ]
    # Answers often coincide, so each has its own row. The rightmost is lowest, so no stem crosses a label.
    top, marks = line.density.max(), sorted(_marks(line), key=lambda mark: -mark[1])
    for row, (label, z, marker) in enumerate(marks):
        stem = {"color": marker["color"], "width": 1.5, "dash": "dot"}
        traces.append(
            {"x": [z, z], "y": [0, top * (1.1 + 0.13 * row)], "mode": "lines+markers+text", "line": stem}
            | {
                "marker": marker | {"size": [0, 13], "opacity": 1},
                "text": ["", f" {label}"],
                "textposition": "middle right",
            }
            | {"hoverinfo": "x", "showlegend": False, "cliponaxis": False}
        )
    yaxis = axis("Posterior", showticklabels=False, showgrid=False, range=[0, 1.75 * top])
    xaxis = axis(
        "z: the place on the line of solutions", hoverformat=".2f", range=line.latent[[0, -1]].tolist()
    )
    return figure("How probable each solution is", traces, xaxis=xaxis, yaxis=yaxis)


def scores(sirs: dict[str, float]) -> Figure:
    labels, methods, _ = zip(*(ANSWERS[name] for name in sirs), strict=True)
    bars: dict = {
        "type": "bar",
        "orientation": "h",
        "x": list(sirs.values()),
        "y": labels,
        "hoverinfo": "skip",
    }
    bars |= {"marker": {"color": list(map(method_colour, methods))}, "texttemplate": "%{x:.1f} dB"}
    return figure("", [bars], xaxis=axis("SIR (dB)"), yaxis={"autorange": "reversed"}, margin={"t": 4})

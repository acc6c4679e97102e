"""The results' pictures."""

from ubss_core.listening.analysis import AbxScore, MushraResults
from ubss_core.listening.protocol import BANDS, RESERVED
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.figures import Figure
from ubss_core.plots.labels import for_plot

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "triangle-down")
SCALE = {"range": [-3, 103], "dtick": 20, "title": {"text": "Rating"}, "fixedrange": True}


def label(stimulus: str) -> str:
    return RESERVED.get(stimulus, stimulus)


def _colours(results: MushraResults) -> dict[str, str]:
    """By name, so that a system keeps its colour while the ranking changes."""
    systems = sorted(c.name for c in results.conditions if c.name not in RESERVED)
    return {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(systems)}


def boxes(results: MushraResults) -> Figure:
    colours, conditions = _colours(results), results.conditions
    data = [
        {
            "type": "box",
            "orientation": "h",
            "y": [row],
            "x": [condition.scores.tolist()],
            # The table's own quartiles, as Plotly would interpolate them differently.
            **{
                part: [value] for part, value in zip(("q1", "median", "q3"), condition.quartiles, strict=True)
            },
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.5,
            "hoverinfo": "x",
            "marker": {"color": colours.get(condition.name, NEUTRAL), "size": 6, "opacity": 0.7},
        }
        for row, condition in enumerate(conditions)
    ]
    names = [for_plot(label(condition.name)) for condition in conditions]
    bands = [
        {"text": band, "x": 10 + 20 * i, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        | {"font": {"size": 12}}
        for i, band in enumerate(BANDS)
    ]
    return {
        "data": data,
        "layout": {"xaxis": SCALE, "yaxis": _rows(names), "annotations": bands, "showlegend": False},
    }


def against_sdr(results: MushraResults) -> Figure:
    data = []
    for i, (system, colour) in enumerate(_colours(results).items()):
        points = [point for point in results.points if point.system == system]
        data.append(
            {
                "mode": "markers",
                "name": for_plot(system),
                "x": [point.sdr for point in points],
                "y": [point.median for point in points],
                "text": [for_plot(point.excerpt) for point in points],
                "marker": {"color": colour, "size": 11, "symbol": SYMBOLS[i % len(SYMBOLS)]},
            }
        )
    axes = {"xaxis": {"title": {"text": "SDR (dB)"}}, "yaxis": SCALE | {"title": {"text": "Median rating"}}}
    return {"data": data, "layout": axes | {"showlegend": True}}


def shares_correct(scores: list[AbxScore], names: list[str]) -> Figure:
    shares = [100 * score.correct / score.trials for score in scores]
    bars = {
        "array": [100 * score.interval[1] - share for score, share in zip(scores, shares, strict=True)],
        "arrayminus": [share - 100 * score.interval[0] for score, share in zip(scores, shares, strict=True)],
    }
    trace = {"mode": "markers", "x": shares, "y": list(range(len(scores))), "error_x": bars, "hoverinfo": "x"}
    guessing = {"type": "line", "x0": 50, "x1": 50, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "data": [trace | {"marker": {"size": 12}}],
        "layout": {
            "xaxis": SCALE | {"dtick": 25, "title": {"text": "Correct (%)"}},
            "yaxis": _rows([for_plot(name).replace("\n", "<br>") for name in names]),
            "shapes": [guessing | {"line": {"dash": "dash", "color": NEUTRAL}}],
            "annotations": [
                {
                    "text": "Guessing",
                    "x": 50,
                    "y": 1,
                    "yref": "paper",
                    "yanchor": "bottom",
                    "showarrow": False,
                }
            ],
        },
    }


def _rows(names: list[str]) -> dict[str, object]:
    rows = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    return rows | {"zeroline": False, "fixedrange": True}

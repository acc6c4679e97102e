"""One bar a method."""

from ubss_core.plots.colours import method_colour
from ubss_core.plots.figures import Figure
from ubss_core.plots.labels import for_plot
from ubss_core.scenes.runs import Outcome

MEASURES = {"SIR": "SIR (eq. 28)", "SDR": "Image SDR"}


def bars(outcomes: dict[str, Outcome]) -> Figure:
    """SIR, best first, or the time taken when there is no ground truth."""
    scored = all(outcome.scores for outcome in outcomes.values())
    values = {name: o.scores.sir if o.scores else o.seconds for name, o in outcomes.items()}
    names = sorted(values, key=values.__getitem__)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(map(for_plot, names)),
        "x": [values[name] for name in names],
        "marker": {"color": list(map(method_colour, names))},
        "texttemplate": "%{x:.1f} dB" if scored else "%{x:.2f} s",
        "hoverinfo": "skip",
    }
    title = "Time taken (no ground truth to score against)"
    if scored:
        title = f"{MEASURES[next(iter(outcomes.values())).scene.measure]}: more is better"
    return {"data": [trace], "layout": {"title": {"text": title}, "yaxis": {"ticksuffix": " "}}}

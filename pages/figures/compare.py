"""One bar a method."""

from pages.ui.plot import Figure
from pages.ui.text import COLOURS, NEUTRAL
from ubss_core.methods import SEPARATORS
from ubss_core.scenes.stages import Outcome


def bars(outcomes: dict[str, Outcome]) -> Figure:
    """SIR, best first, or the time taken when there is no ground truth. Oracles are grey."""
    scored = all(outcome.scores for outcome in outcomes.values())
    values = {name: o.scores.sir if o.scores else o.seconds for name, o in outcomes.items()}
    names = sorted(values, key=values.__getitem__)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": names,
        "x": [values[name] for name in names],
        "marker": {"color": [NEUTRAL if SEPARATORS[name].oracle else COLOURS[0] for name in names]},
        "texttemplate": "%{x:.1f} dB" if scored else "%{x:.2f} s",
        "hoverinfo": "skip",
    }
    title = "SIR (eq. 28): more is better" if scored else "Time taken (no ground truth to score against)"
    return {"data": [trace], "layout": {"title": {"text": title}, "yaxis": {"ticksuffix": " "}}}

"""A test's statistics as rows of text, for the Results page and the command line alike."""

from collections.abc import Sequence

from ubss_core.listening.analysis import AbxScore, MushraResults
from ubss_core.listening.figures import label
from ubss_core.listening.guessing import ALPHA
from ubss_core.listening.protocol import Design

Rows = list[dict[str, object]]


def medians(results: MushraResults) -> Rows:
    return [
        {
            "Sound": label(condition.name),
            "Median": f"{condition.quartiles[1]:.1f}",
            "Quartiles": _span(condition.quartiles[::2]),
            "95 % bootstrap interval": _span(condition.interval) if condition.interval else "–",
            "Listeners": len(condition.scores),
        }
        for condition in results.conditions
    ]


def differences(results: MushraResults) -> Rows:
    return [
        {
            "Higher": label(pair.better),
            "Lower": label(pair.worse),
            "Mean difference": f"{pair.difference:.1f}",
            "Listeners": pair.n_listeners,
            **_verdict(pair.p, pair.corrected_p),
        }
        for pair in results.comparisons
    ]


def excluded(reasons: dict[str, list[str]]) -> Rows:
    return [{"Excluded": name, "Reason": " ".join(why)} for name, why in reasons.items()]


def pair_name(design: Design, score: AbxScore) -> str:
    excerpt, first, second = score.pair
    return f"{first} against {second}\n({design.excerpts[excerpt].name})"


def abx(design: Design, scores: list[AbxScore]) -> Rows:
    return [
        {
            **({"Listener": score.pseudonym} if score.pseudonym else {}),
            "Pair": pair_name(design, score),
            "Correct": f"{score.correct} of {score.trials}",
            "Two-sided 95 % interval (%)": _span([100 * end for end in score.interval]),
            **_verdict(score.p, score.corrected_p),
        }
        for score in scores
    ]


def _span(ends: Sequence[float]) -> str:
    return "{:.1f} to {:.1f}".format(*ends)


def _verdict(p: float, corrected_p: float) -> dict[str, object]:
    significant = "yes" if corrected_p < ALPHA else "no"
    return {"p": f"{p:.2g}", "Corrected p": f"{corrected_p:.2g}", "Significant at 5 %": significant}

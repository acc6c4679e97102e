"""MUSHRA's post-screening: whose ratings show that they did not hear what the others heard."""

from collections import defaultdict
from collections.abc import Container, Sequence

from ubss_core.listening.protocol import MID_ANCHOR, REFERENCE, Design, Response

THRESHOLD = 90
LISTENER_PERCENT, ITEM_PERCENT = 15, 25


def exclusions(responses: Sequence[Response]) -> dict[str, list[str]]:
    """The reasons for excluding each listener who fails, by pseudonym, on the items rated so far."""
    high_anchors: dict[int, list[bool]] = defaultdict(list)
    for response in responses:
        if MID_ANCHOR in response.ratings:
            high_anchors[response.trial.excerpt].append(response.ratings[MID_ANCHOR] > THRESHOLD)
    # Where many rate the anchor highly, the item is at fault and not they.
    telling = {item for item, high in high_anchors.items() if not _more_than(ITEM_PERCENT, high)}

    lapses: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for response in responses:
        name, ratings = response.pseudonym, response.ratings
        lapses[name, f"the hidden reference under {THRESHOLD}"].append(ratings[REFERENCE] < THRESHOLD)
        if response.trial.excerpt in telling:
            lapses[name, f"the 7 kHz anchor over {THRESHOLD}"].append(ratings[MID_ANCHOR] > THRESHOLD)

    reasons: dict[str, list[str]] = defaultdict(list)
    for (name, lapse), items in lapses.items():
        if _more_than(LISTENER_PERCENT, items):
            reasons[name].append(f"Rated {lapse} on {sum(items)} of {len(items)} items.")
    return dict(reasons)


def counted(
    design: Design, responses: Sequence[Response], excerpt: int | None, excluded: Container[str]
) -> list[Response]:
    """The responses that the statistics use: on one excerpt, or on all that have every system."""
    wanted = design.complete_excerpts if excerpt is None else [excerpt]
    return [r for r in responses if r.pseudonym not in excluded and r.trial.excerpt in wanted]


def _more_than(percent: int, flags: list[bool]) -> bool:
    return 100 * sum(flags) > percent * len(flags)

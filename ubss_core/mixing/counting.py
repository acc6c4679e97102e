"""What to say about a count of the sources."""

from dataclasses import dataclass

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array


@dataclass(frozen=True)
class Tally:
    """How many sources there seem to be, and the other counts that can't be ruled out."""

    likeliest: int
    fewest: int
    most: int

    @classmethod
    def of(cls, log_odds: Array, close_call: float, *, one_missing: bool = False) -> "Tally":
        """From each candidate's log odds (K,). Within `close_call` of even, it could go either way.

        one_missing: the separation hints at a source beyond the likely ones, which may have made no peak.
        """
        likeliest, fewest, most = (int(np.sum(log_odds > bar)) for bar in (0, close_call, -close_call))
        return cls(likeliest, fewest, max(most, likeliest + one_missing))

    @classmethod
    def exactly(cls, count: int) -> "Tally":
        return cls(count, count, count)

    def doubts(self) -> tuple[str, ...]:
        """A warning that names the other counts, if there are any."""
        count = max(self.likeliest, 1)
        if count >= limits.MAX_SOURCES and self.most > limits.MAX_SOURCES:
            return (
                f"There may be {max(count, limits.MAX_SOURCES + 1)} sources or more, and at most "
                f"{limits.MAX_SOURCES} can be separated, so an output may hold more than one. Use an excerpt "
                "in which fewer sound.",
            )
        possible = range(max(self.fewest, 1), min(max(self.most, 2), limits.MAX_SOURCES) + 1)
        others = " or ".join(str(other) for other in possible if other != count)
        if not others:
            return ()
        counted = (
            f"{count} sources were counted"
            if count > 1
            else "Only one direction stands out, so one source was counted"
        )
        return (f"{counted}, but there may be {others}. If so, give their number.",)


def overcount_doubts(what: str, doubtful: int, given: int) -> tuple[str, ...]:
    """A warning if no clear `what`, a direction or a delay, was found for some of a given number."""
    if doubtful <= 0:
        return ()
    return (
        f"No clear {what} was found for {doubtful} of the {given} sources, so they may be poorly separated. "
        f"Some may share a place, or never sound alone. If there are only {max(given - doubtful, 1)}, give "
        "that number.",
    )


def pooled(measures: Array) -> Array:
    """The measures (K, measures) of some candidates as those of the whole set, whatever K is."""
    return np.concatenate([measures.min(axis=0), measures.max(axis=0), measures.mean(axis=0)])

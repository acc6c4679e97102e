"""What to say about a count of the sources."""

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array

CLOSE_CALL = 3.2  # log odds of 25 to 1: a needless warning costs less than a missing one


def count_doubts(count: int, log_odds: Array, close_call: float = CLOSE_CALL) -> tuple[str, ...]:
    """A warning that names the other possible counts, from each candidate's log odds of being a source."""
    if np.sum(log_odds > 0) > limits.MAX_SOURCES:
        return (
            f"There seem to be {np.sum(log_odds > 0)} sources or more, and at most {limits.MAX_SOURCES} can "
            "be separated, so some outputs hold more than one. Use an excerpt in which fewer sound.",
        )
    fewest = count - int(np.sum((log_odds > 0) & (log_odds < close_call)))
    most = min(int(np.sum(log_odds > -close_call)), limits.MAX_SOURCES)
    others = [str(other) for other in range(max(fewest, 1), max(most, count, 2) + 1) if other != count]
    if not others:
        return ()
    counted = (
        f"{count} sources were counted"
        if count > 1
        else "Only one direction stands out, so one source was counted"
    )
    return (f"{counted}, but there may be {' or '.join(others)}. If so, give their number.",)

"""What an ABX score must be before guessing no longer explains it."""

from math import comb

ALPHA = 0.05


def chance_of_guessing(correct: int, trials: int) -> float:
    """Of this many right or more: the exact one-sided binomial p."""
    return sum(comb(trials, hits) for hits in range(correct, trials + 1)) / 2**trials


def needed_correct(trials: int, n_pairs: int) -> int | None:
    """The lowest score on one pair that is significant whatever the listener scores on the others.

    Holm's correction multiplies the smallest p by the number of pairs. None if no score is enough.
    """
    scores = range(trials + 1)
    return next((score for score in scores if n_pairs * chance_of_guessing(score, trials) < ALPHA), None)

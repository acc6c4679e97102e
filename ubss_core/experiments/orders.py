"""Dealing a matrix's columns to the sources in another order for each trial."""

from functools import lru_cache
from itertools import permutations

import numpy as np


def column_order(n_sources: int, trial: int, seed: int) -> list[int]:
    """Trial 0 keeps the order as it is. No order comes twice until all n_sources! have come."""
    orders = _every_order(n_sources, seed)
    return list(orders[trial % len(orders)])


@lru_cache(maxsize=8)
def _every_order(n_sources: int, seed: int) -> list[tuple[int, ...]]:
    unchanged, *others = permutations(range(n_sources))
    np.random.default_rng(seed).shuffle(others)
    return [unchanged, *others]

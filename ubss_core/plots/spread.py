"""Means over trials, with their uncertainty."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def summarise(table: pd.DataFrame, by: list[str], value: str) -> pd.DataFrame:
    """For each group, in order of appearance: count, mean, median and `margin`, half a 95 % interval.

    A single trial has no margin: NaN.
    """
    groups = table.groupby(by, sort=False)[value].agg(["count", "mean", "median", "sem"])
    return groups.assign(margin=margin(groups["count"], groups.pop("sem"))).reset_index()


def margin(count: pd.Series | int, standard_error: pd.Series | float) -> pd.Series | float:
    """Half the width of Student's 95 % interval."""
    return stdtrit(np.maximum(count - 1, 1), 0.975) * standard_error

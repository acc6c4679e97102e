"""Each paper has a table of kurtoses before and after separation. This is what the two share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ubss_core.base.arrays import Array
from ubss_core.experiments.base import Exhibit, Row
from ubss_core.experiments.claims import Claim, holds, listed
from ubss_core.experiments.exhibits import separated
from ubss_core.metrics import sir
from ubss_core.plots import figures
from ubss_core.signals.statistics import kurtosis


def rows(sources: Array, estimates: Mapping[str, Array]) -> list[Row]:
    """One for the true sources (M, n) and one for each method's matched estimates."""
    return [
        {"method": name, "sir_db": np.nan if name == "true" else sir(sources, signals)}
        | {f"kurtosis_{i + 1}": value for i, value in enumerate(kurtosis(signals))}
        for name, signals in {"true": sources, **estimates}.items()
    ]


def claims(table: pd.DataFrame, printed: Mapping[str, Sequence[float]], proposed: str) -> list[Claim]:
    """That the proposed method keeps every sign of the `printed` kurtoses, and that l1 doesn't."""
    found = []
    for method in (proposed, "l1"):
        ours = table[table["method"] == method].filter(like="kurtosis_")
        right = (np.sign(ours) == np.sign(printed["true"])).all(axis=1)
        verb = (
            "keeps every kurtosis's sign"
            if method == proposed
            else "makes a sub-Gaussian source super-Gaussian"
        )
        found.append(
            holds(
                f"{method} {verb} ({listed(printed[method])})",
                f"Medians {listed(ours.median())}; every sign is right in {right.sum()} of {len(right)} "
                "trials",
                right.mean() > 0.5 if method == proposed else right.mean() < 0.5,
            )
        )
    return found


def draw(table: pd.DataFrame, shown: Exhibit, proposed: str) -> list[figures.Figure]:
    """The kurtoses as bars, then the start of the first trial's signals."""
    columns = dict(zip(table.filter(like="kurtosis_"), shown.names, strict=True))
    each = table[table["method"] != "pinv"].rename(columns=columns)
    each = each.melt("method", list(shown.names), "source", "kurtosis")
    each["kurtosis"] = np.arcsinh(each["kurtosis"])  # room for -1 beside 20
    ticks = [-1, 0, 1, 3, 10, 30]
    yaxis = figures.axis("Kurtosis", tickvals=np.arcsinh(ticks).tolist(), ticktext=ticks)
    bars = figures.compare(
        "Median kurtosis", each, "source", "kurtosis", {}, yaxis, bars=True, centre="median"
    )
    bars["layout"]["hovermode"] = False
    return [bars, *separated(shown, (proposed, "l1"), 300)]

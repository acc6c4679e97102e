"""2006, section 6: stereo mixtures in the time domain, with the matrix learned along the way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import soxr

from ubss_core.base.arrays import Array
from ubss_core.experiments import kurtoses
from ubss_core.experiments.base import Exhibit, Experiment, Measurement, Row, seed_from
from ubss_core.experiments.claims import Claim, by_method, holds, lead, listed
from ubss_core.experiments.exhibits import separated
from ubss_core.metrics import score, sir
from ubss_core.pipeline import separate
from ubss_core.plots import figures
from ubss_core.plots.figures import Figure, axis
from ubss_core.scenes.matrices import table_1
from ubss_core.scenes.sources import CLIP_RATE, SETS, SYNTHETIC, load_sources, title
from ubss_core.signals.directions import closest_pair

SAMPLES = 5000
SPEECH_RATE, SPEECH_SAMPLES = 8000, 10_000
LEARNED, KNOWN = "Learned matrix", "Known matrix"
TABLE_2_KINDS = {
    "Sub-Gaussian 1": "sub_gaussian",
    "Sub-Gaussian 2": "sub_gaussian",
    "Super-Gaussian": "super_gaussian",
}
TABLE_2_KURTOSES = {
    "true": (-0.826, -0.904, 21.45),
    "ggd-map": (-0.641, -0.607, 11.92),
    "l1": (3.907, 10.55, 16.17),
}
OUR_LEARNING = (
    "The paper gives no learning rate, number of batches or first exponents, so those are ours. pinv (on "
    "ggd-map's matrix) and the run with the matrix known are our additions."
)


def _separations(sources: Array, rule: str, seed: int) -> Iterator[tuple[Row, dict[str, Array]]]:
    """Each method's matched estimates: first blind, from one random start, then with the matrix known."""
    mixing = table_1(len(sources))
    for matrix, given in ((LEARNED, None), (KNOWN, mixing)):
        shared: dict[str, Any] = {"n_sources": len(sources), "domain": "time", "seed": seed}
        shared |= {"mixtures": mixing @ sources, "mixing_method": "natural-gradient"}
        laplace: dict[str, Any] = {"fixed_exponent": 1} if given is None else {}
        ours = separate(method="ggd-map", mixing=given, exponent_rule=rule, **shared)
        l1 = separate(method="l1", mixing=given, **laplace, **shared)
        found = {
            "ggd-map": ours.sources,
            "l1": l1.sources,
            "pinv": np.linalg.pinv(ours.mixing) @ mixing @ sources,
        }
        about = {"matrix": matrix, "ggd_map_closest_degrees": closest_pair(ours.mixing)[2]}
        yield about, {name: score(sources, signals).matched for name, signals in found.items()}


def _sirs(table: pd.DataFrame, matrix: str, *keys: str) -> pd.DataFrame:
    return by_method(table[table["matrix"] == matrix], "sir_db", *keys)


def _lead(table: pd.DataFrame, ours_db: float, l1_db: float) -> Claim:
    learned, known = (_sirs(table, matrix, "trial").eval("`ggd-map` - l1") for matrix in (LEARNED, KNOWN))
    paper = f"ggd-map leads l1 by about 1 dB ({ours_db} against {l1_db})"
    return lead(paper, learned, ours_db - l1_db, note=f"; {known.mean():+z.1f} dB with the matrix known")


def _fig_2_trial(order: list[int], rng: np.random.Generator, n_sources: int) -> Measurement:
    sources = np.array([SYNTHETIC["sub_gaussian"](rng, SAMPLES) for _ in range(n_sources)])
    return Measurement(
        [
            about | {"method": name, "sir_db": sir(sources, signals)}
            for about, found in _separations(sources, "kurtosis", seed_from(rng))
            for name, signals in found.items()
        ]
    )


def _fig_2_claims(table: pd.DataFrame) -> list[Claim]:
    sirs = _sirs(table, LEARNED, "sources")
    ours, ahead = sirs["ggd-map"], sirs["ggd-map"] - sirs["l1"]
    return [
        holds(
            "ggd-map beats l1 for 3 to 6 sub-Gaussian sources", f"{listed(ahead, '+.1f')} dB", ahead.min() > 0
        ),
        holds("More sources lower the SIR", f"{listed(ours)} dB", ours.is_monotonic_decreasing),
    ]


def _fig_2_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    yaxis = figures.SIR | {"range": [0, 1.1 * table["sir_db"].max()]}
    return [
        figures.compare(matrix, rows, "sources", "sir_db", axis("Sources"), yaxis)
        for matrix, rows in table.groupby("matrix", sort=False)
    ]


def _three_sources(
    names: tuple[str, ...], sources: Array, rule: str, seed: int, rate: int | None = None
) -> Measurement:
    runs = list(_separations(sources, rule, seed))
    rows = [about | row for about, found in runs for row in kurtoses.rows(sources, found)]
    return Measurement(rows, Exhibit(names, sources, table_1(3) @ sources, runs[0][1], rate))


def _table_2_trial(order: list[int], rng: np.random.Generator) -> Measurement:
    sources = np.array([SYNTHETIC[kind](rng, SAMPLES) for kind in TABLE_2_KINDS.values()])
    return _three_sources(tuple(TABLE_2_KINDS), sources, "kurtosis", seed_from(rng))


def _table_2_claims(table: pd.DataFrame) -> list[Claim]:
    blind = table[table["matrix"] == LEARNED]
    apart, true = blind["ggd_map_closest_degrees"].median(), closest_pair(table_1(3))[2]
    told_apart = holds(
        "ggd-map separates the two sub-Gaussian sources",
        f"Its two closest columns end {apart:.0f}° apart (median); the true ones are {true:.0f}° apart",
        apart > true / 2,
    )
    return [_lead(table, 4.844, 3.784), *kurtoses.claims(blind, TABLE_2_KURTOSES, "ggd-map"), told_apart]


def _table_2_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    return [_bars(table), *kurtoses.draw(table[table["matrix"] == LEARNED], exhibits[None], "ggd-map")]


def voices(rng: np.random.Generator) -> tuple[tuple[str, ...], Array]:
    """The names of three voices, and a random excerpt of each at unit variance, (3, n)."""
    keys = rng.choice(SETS["speech"], 3, replace=False).tolist()
    clips = soxr.resample(load_sources(keys).T, CLIP_RATE, SPEECH_RATE).T
    starts = rng.integers(clips.shape[1] - SPEECH_SAMPLES, size=(3, 1))
    sources = np.take_along_axis(clips, starts + np.arange(SPEECH_SAMPLES), axis=1)
    return tuple(map(title, keys)), sources / sources.std(axis=1, keepdims=True)


def _fig_3_trial(order: list[int], rng: np.random.Generator) -> Measurement:
    return _three_sources(*voices(rng), "speech", seed_from(rng), SPEECH_RATE)


def _fig_3_claims(table: pd.DataFrame) -> list[Claim]:
    return [_lead(table, 4.012, 3.057)]


def _fig_3_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    return [_bars(table), *separated(exhibits[None], ("ggd-map", "l1"), with_mixtures=False)]


def _bars(table: pd.DataFrame) -> Figure:
    return figures.compare("Mean SIR", table[table["method"] != "true"], "matrix", "sir_db", {}, bars=True)


FIG_2 = Experiment(
    "2006-fig2",
    "Does the minimum Lp norm beat l1 on sub-Gaussian sources?",
    "3 to 6 sources, each the asinh of 5,000 Gaussian samples, mixed into stereo by Table 1. Both methods "
    "learn the matrix by the natural gradient, in batches of 500, from random columns at least 30° apart.",
    OUR_LEARNING,
    _fig_2_trial,
    _fig_2_claims,
    _fig_2_figures,
    trials=10,
    quick_trials=2,
    varies="sources",
    conditions=(3, 4, 5, 6),
)
TABLE_2 = Experiment(
    "2006-table2",
    "Does switching the exponent recover sub- and super-Gaussian sources together?",
    "Fig. 2's set-up with two sub-Gaussian sources (asinh) and one super-Gaussian (sinh). The exponent is 3 "
    "for a negative kurtosis, else 1.",
    f"The paper shows one run. {OUR_LEARNING}",
    _table_2_trial,
    _table_2_claims,
    _table_2_figures,
    trials=20,
    quick_trials=4,
    cause=(
        "Eq. 19 draws the two sub-Gaussian columns together, even from the true matrix. Both estimates are "
        "then one blend of the two sources, with a negative kurtosis and a higher SIR than l1's."
    ),
)
FIG_3 = Experiment(
    "2006-fig3",
    "Does an exponent of 0.8 beat l1 on speech?",
    "Fig. 2's set-up with three voices of 10,000 samples at 8 kHz. The exponent is 0.8 for a kurtosis "
    "above 2, else 1.",
    "The paper shows one run on its own voices. Each of our trials takes random excerpts of three of ours, "
    f"at equal levels. {OUR_LEARNING}",
    _fig_3_trial,
    _fig_3_claims,
    _fig_3_figures,
    trials=20,
    quick_trials=6,
    cause=(
        "With this matrix, p = 0.8 and p = 1 give the same answer at nearly every sample. A lead of 1 dB "
        "appears only in single runs whose two learned matrices differ."
    ),
)

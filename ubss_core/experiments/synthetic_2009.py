"""2009, section VII-A: synthetic sources in the time domain, with the matrix known."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from ubss_core.base.arrays import Array
from ubss_core.experiments import kurtoses
from ubss_core.experiments.base import Exhibit, Experiment, Measurement, seed_from
from ubss_core.experiments.claims import Claim, by_method, holds, lead, listed
from ubss_core.metrics import sir
from ubss_core.nullspace import ggd
from ubss_core.pipeline import separate
from ubss_core.plots import figures
from ubss_core.plots.colours import COLOURS
from ubss_core.plots.figures import Figure, axis
from ubss_core.scenes.sources import SYNTHETIC, sparse
from ubss_core.separation import Separation
from ubss_core.signals.directions import random_matrix
from ubss_core.signals.statistics import kurtosis

SAMPLES = 1000
FIG_5_LEADS = {4: 2.5, 5: 2.5, 6: 1.2}
FIG_6_ITERATIONS = 10
CLOSE = 1.5  # the factor within which an estimate of σ² or of 1 + β counts as close
TABLE_1_NAMES = ("asinh of a Gaussian", "Sine", "Logistic", "sinh of a Gaussian")
TABLE_1_KURTOSES = {
    "true": (-0.7504, -1.5006, 1.0561, 8.5304),
    "ggd-mmse": (-0.4707, -1.3752, 3.2661, 8.5870),
    "l1": (0.5825, -0.4632, 1.2694, 5.7405),
}


def _separate(
    sources: Array, rng: np.random.Generator, rivals: tuple[str, ...], **options: Any
) -> tuple[Array, dict[str, Separation]]:
    """Mix into three channels at random; run the paper's method from its random start, and the rivals."""
    mixing = random_matrix(3, len(sources), rng, max_condition=np.inf)
    mixtures = mixing @ sources
    start = {"beta_init": 9 - 10 * rng.random(len(sources)), "variance_init": np.ones(len(sources))}
    known: dict[str, Any] = {"mixing": mixing, "domain": "time", "seed": seed_from(rng)}
    arguments: dict[str, Any] = {"ggd-mmse": start | options} | {name: {} for name in rivals}
    return mixtures, {
        name: separate(mixtures, method=name, **known, **own) for name, own in arguments.items()
    }


def _fig_5_trial(order: list[int], rng: np.random.Generator, n_sources: int) -> Measurement:
    sources = np.array([sparse(rng, SAMPLES) for _ in range(n_sources)])
    _, found = _separate(sources, rng, ("focuss", "l1", "pinv"))
    return Measurement([{"method": name, "sir_db": sir(sources, one.sources)} for name, one in found.items()])


def _fig_5_claims(table: pd.DataFrame) -> list[Claim]:
    sirs = by_method(table, "sir_db", "sources", "trial")
    means = sirs.groupby("sources").mean()
    rival = means[["l1", "focuss"]].idxmax(axis=1)
    claims = [
        lead(
            f"With {count} sources, ggd-mmse leads l1 and FOCUSS by about {decibels} dB",
            sirs.loc[count, "ggd-mmse"] - sirs.loc[count, rival[count]],
            decibels,
        )
        for count, decibels in FIG_5_LEADS.items()
    ]
    edge, ours = means["focuss"] - means["l1"], means["ggd-mmse"]
    return [
        *claims,
        holds("FOCUSS is slightly ahead of l1", f"{listed(edge, '+.2f')} dB for 4, 5, 6", edge.min() > 0),
        holds("More sources lower the SIR", f"{listed(ours)} dB", ours.is_monotonic_decreasing),
    ]


def _fig_5_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    return [
        figures.compare(f"{centre.title()} SIR", table, "sources", "sir_db", axis("Sources"), centre=centre)
        for centre in ("mean", "median")
    ]


def _fig_6_trial(order: list[int], rng: np.random.Generator) -> Measurement:
    sources = np.array([sparse(rng, SAMPLES) for _ in range(4)])
    model = _separate(sources, rng, (), n_iter=FIG_6_ITERATIONS)[1]["ggd-mmse"].model
    truth = ggd.fit(sources)
    return Measurement(
        [
            {"iteration": step, "source": i + 1, "beta": beta, "variance": model.variance[step, i]}
            | {"true_beta": truth.beta[i], "true_variance": truth.variance[i]}
            for (step, i), beta in np.ndenumerate(model.beta)
        ]
    )


def _fig_6_claims(table: pd.DataFrame) -> list[Claim]:
    ratios = {
        "β": (1 + table["beta"]) / (1 + table["true_beta"]),
        "σ²": table["variance"] / table["true_variance"],
    }
    claims = []
    for name, ratio in ratios.items():
        close = ratio.between(1 / CLOSE, CLOSE).groupby(table["iteration"]).mean()
        shares = f"{close[2]:.0%} of sources are within a factor of {CLOSE} after 2 iterations"
        ours = f"{shares}, {close.iloc[-1]:.0%} after {FIG_6_ITERATIONS}"
        claims.append(
            holds(f"{name} is close to the sources' own after 2 iterations", ours, close[2] >= 0.75)
        )
    return claims


def _fig_6_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    panels = []
    for column, symbol, scale in (("beta", "β", "linear"), ("variance", "σ²", "log")):
        traces = []
        for (trial, source), rows in table.groupby(["trial", "source"]):
            line = {"x": rows["iteration"].tolist(), "y": rows[column].tolist(), "mode": "lines"}
            line |= {"name": f"Source {source}", "showlegend": not trial, "opacity": 0.18 if trial else 1}
            style = {"color": COLOURS[source - 1], "width": 1 if trial else 2.5}
            traces.append(line | {"line": style})
            if not trial:
                truth = {"y": rows[f"true_{column}"].tolist(), "showlegend": False}
                traces.append(line | truth | {"line": style | {"dash": "dot"}})
        title = f"{symbol} by EM (dotted: from the true sources)"
        panels.append(figures.figure(title, traces, xaxis=axis("Iteration"), yaxis=axis(symbol, type=scale)))
    return panels


def table_1_sources(rng: np.random.Generator) -> Array:
    """(4, n) at unit variance. The first three have kurtoses near the paper's: -0.8, -1.5 and 1.2."""
    flat = [SYNTHETIC[kind](rng, SAMPLES) for kind in ("sub_gaussian", "sine")]
    logistic, gaussian = rng.logistic(size=SAMPLES), rng.standard_normal(SAMPLES)
    # A short draw seldom holds the rare peaks that make a high kurtosis, so each is stretched to the paper's.
    wanted = TABLE_1_KURTOSES["true"][3]
    stretch = brentq(lambda factor: kurtosis(np.sinh(factor * gaussian)) - wanted, 0.1, 5)
    sources = np.array([*flat, logistic, np.sinh(stretch * gaussian)])
    return sources / sources.std(axis=1, keepdims=True)


def _table_1_trial(order: list[int], rng: np.random.Generator) -> Measurement:
    sources = table_1_sources(rng)
    mixtures, found = _separate(sources, rng, ("l1", "pinv"))
    estimates = {name: one.sources for name, one in found.items()}
    return Measurement(
        kurtoses.rows(sources, estimates), Exhibit(TABLE_1_NAMES, sources, mixtures, estimates)
    )


def _table_1_claims(table: pd.DataFrame) -> list[Claim]:
    sirs = by_method(table, "sir_db", "trial")
    first = lead(
        "ggd-mmse leads l1 by 5.2 dB (8.78 against 3.56)", sirs["ggd-mmse"] - sirs["l1"], 8.78 - 3.56
    )
    return [first, *kurtoses.claims(table, TABLE_1_KURTOSES, "ggd-mmse")]


def _table_1_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    scored = table[table["method"] != "true"].assign(matrix="Known matrix")
    bars = figures.compare("Mean SIR", scored, "matrix", "sir_db", {}, bars=True)
    return [bars, *kurtoses.draw(table, exhibits[None], "ggd-mmse")]


FIG_5 = Experiment(
    "2009-fig5",
    "Does the posterior mean beat l1 and FOCUSS on sparse sources?",
    "4, 5 or 6 sources of 1,000 Gaussian samples, 90% of them zeroed, in 3 channels. The matrix is random, "
    "has unit columns and is known. EM starts from σ² = 1 and a random β in (−1, 9].",
    "A nearly exact recovery has a huge SIR, so the median stands beside the paper's mean. The lead is over "
    "whichever rival has the higher mean. pinv is our addition.",
    _fig_5_trial,
    _fig_5_claims,
    _fig_5_figures,
    trials=50,
    quick_trials=10,
    varies="sources",
    conditions=tuple(FIG_5_LEADS),
    cause=(
        "FOCUSS is a local search from the l2 answer, and it almost always stops at l1's answer. The "
        "global minimum for p = 0.8 is slightly ahead of l1."
    ),
)
FIG_6 = Experiment(
    "2009-fig6",
    "Does EM find the source model in two iterations?",
    "Fig. 5's set-up with 4 sources. EM's β and σ² are set against those fitted to the true sources.",
    "The paper shows one run; here the first is bold and the others are faint. We call a claim true if it "
    f"holds for three sources in four. Exact zeros have no finite best β, so the dotted β is our bound, "
    f"{ggd.MAX_BETA:g}.",
    _fig_6_trial,
    _fig_6_claims,
    _fig_6_figures,
    trials=20,
    quick_trials=4,
    cause=(
        "The target β is our bound, far above any start. EM about doubles 1 + β in each step, so it needs "
        "a third."
    ),
)
TABLE_1 = Experiment(
    "2009-table1",
    "Does the posterior mean recover sub-Gaussian sources where l1 can't?",
    "Table I and Fig. 7: two sub- and two super-Gaussian sources in 3 channels, with the matrix known.",
    "The paper shows one run and gives neither its matrix nor its sources, only their kurtoses. Our first "
    "three are drawn from laws with kurtoses near those, and the fourth is stretched to the paper's 8.5. All "
    "have unit variance, and each trial draws a matrix as in Fig. 5. pinv is our addition.",
    _table_1_trial,
    _table_1_claims,
    _table_1_figures,
    trials=50,
    quick_trials=10,
    cause=(
        "The lead depends on the matrix and on the sources' levels, which the paper doesn't give. At equal "
        "levels even the posterior mean with the true β and σ² falls short."
    ),
)

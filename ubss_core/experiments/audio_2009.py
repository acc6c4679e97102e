"""2009, section VII-B2: separating speech and other audio."""

from typing import Any

import numpy as np
import pandas as pd

from ubss_core.experiments.base import Exhibit, Experiment, Measurement, seed_from
from ubss_core.experiments.claims import Claim, by_method, holds, lead, listed
from ubss_core.experiments.recordings import (
    OUR_INSTRUMENTS,
    OUR_SPEECH,
    OUR_THRESHOLDS,
    SNRS_DB,
    SSD_IN_NOISE,
    recordings,
)
from ubss_core.methods import SEPARATORS
from ubss_core.metrics import mixing_error, score
from ubss_core.pipeline import separate
from ubss_core.plots import figures
from ubss_core.plots.figures import Figure, axis
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.scene import mix
from ubss_core.scenes.sources import CLIP_RATE

RIVALS = ["subspace", "mask", "l1"]
FIG_11_LEADS = {"instruments": 6.5, "speech": 1.0, "sounds": 6.5, "music": 6.5}
MATRICES = {"own": "Each method's own matrix estimate", "true": "The true matrix for all"}
ONE_MATRIX = "The paper names no matrix. We use eq. 29's, and later trials deal its columns to other sources."


def _trial(
    order: list[int],
    rng: np.random.Generator,
    group: str,
    matrices: tuple[str, ...],
    snr_db: float | None = None,
) -> Measurement:
    names, sources = recordings(group)
    mixing = EQ_29[:, order]
    mixtures = mix(sources, mixing, snr_db=snr_db, seed=seed_from(rng))
    rows, estimates, seed = [], {}, seed_from(rng)
    for matrix in matrices:
        for method in ["ggd-mmse", *RIVALS, "pinv"]:
            given, own = mixing if matrix == "true" else None, SEPARATORS[method].own_mixing
            thresholds = SSD_IN_NOISE if snr_db is not None and own == "ssd" else {}
            found = separate(
                mixtures,
                CLIP_RATE,
                4,
                mixing=given,
                mixing_method=own,
                method=method,
                seed=seed,
                inspect=False,
                **thresholds,
            )
            scores, error = score(sources, found.sources), mixing_error(mixing, found.mixing)
            rows.append({"matrix": matrix, "method": method, "sir_db": scores.sir, "mixing_error": error})
            if matrix == "own":
                estimates[method] = scores.matched.astype(np.float32)
    return Measurement(rows, Exhibit(names, sources, mixtures, estimates, CLIP_RATE))


def _fig_11_trial(order: list[int], rng: np.random.Generator, group: str) -> Measurement:
    return _trial(order, rng, group, tuple(MATRICES))


def _fig_11_claims(table: pd.DataFrame) -> list[Claim]:
    claims = []
    for group, decibels in FIG_11_LEADS.items():
        own, true = (
            by_method(table[(table["set"] == group) & (table["matrix"] == m)], "sir_db", "trial")
            for m in MATRICES
        )
        rival, known = own[RIVALS].mean().idxmax(), true.mean()
        paper = f"On {group}, ggd-mmse leads every rival by more than {decibels:g} dB"
        note = f", over {rival}; {known['ggd-mmse'] - known[RIVALS].max():+z.1f} dB with the true matrix"
        claims.append(lead(paper, own["ggd-mmse"] - own[rival], decibels, at_least=True, note=note))
    return claims


def _fig_11_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    yaxis = figures.SIR | {"range": [0, 1.1 * table["sir_db"].max()]}
    return [
        figures.compare(title, table[table["matrix"] == matrix], "set", "sir_db", {}, yaxis, bars=True)
        for matrix, title in MATRICES.items()
    ]


def _fig_12_trial(order: list[int], rng: np.random.Generator, snr_db: float) -> Measurement:
    return _trial(order, rng, "speech", ("own",), snr_db)


def _fig_12_claims(table: pd.DataFrame) -> list[Claim]:
    sirs = by_method(table, "sir_db", "snr_db")
    ahead = (sirs["ggd-mmse"] - sirs[RIVALS].max(axis=1))[sirs.index > 10]
    noisiest = sirs.loc[5, ["ggd-mmse", *RIVALS]].sort_values(ascending=False)
    return [
        holds(
            "Above 10 dB SNR, ggd-mmse has the highest SIR",
            f"{listed(ahead, '+.1f')} dB over the best rival at {listed(ahead.index, 'g')} dB",
            ahead.min() > 0,
        ),
        holds(
            "Below 10 dB SNR, mask has the highest SIR",
            "At 5 dB: " + ", ".join(f"{name} {value:.1f}" for name, value in noisiest.items()) + " dB",
            noisiest.index[0] == "mask",
        ),
    ]


def _fig_12_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    return [figures.compare(MATRICES["own"], table, "snr_db", "sir_db", axis("SNR (dB)"))]


FIG_11 = Experiment(
    "2009-fig11",
    "Does the posterior mean lead on all four kinds of audio?",
    "Four sources in 3 channels, blind, with a 512-sample Hann window. ggd-mmse and l1 use SSD's matrix. The "
    "TF-nondisjoint (subspace) and TF-disjoint (mask) rivals use their own.",
    f"None of our recordings is the paper's. {OUR_INSTRUMENTS} Our vehicles are looped effects, and our pop "
    f"is a ringtone piece. {ONE_MATRIX} pinv and the run with the true matrix are our additions.",
    _fig_11_trial,
    _fig_11_claims,
    _fig_11_figures,
    trials=10,
    quick_trials=3,
    varies="set",
    conditions=tuple(FIG_11_LEADS),
    cause=(
        "With the true matrix, subspace is within about 2 dB of ggd-mmse on every set, even if ggd-mmse is "
        "told the true β and σ². A large lead appears only where the rival's matrix estimate is poor."
    ),
)
FIG_12 = Experiment(
    "2009-fig12",
    "Does the posterior mean lead until noise takes over?",
    "Fig. 11's set-up on speech, with white noise 5 to 35 dB below each channel.",
    f"{OUR_SPEECH} {ONE_MATRIX} {OUR_THRESHOLDS} pinv is our addition.",
    _fig_12_trial,
    _fig_12_claims,
    _fig_12_figures,
    trials=10,
    quick_trials=3,
    varies="snr_db",
    conditions=SNRS_DB,
    quick_conditions=(5, 15, 25, 35),
    cause=(
        "mask wins in heavy noise only if SSD's matrix fails there, as the paper says it did, and as ours "
        "does with the ε for clean mixes. With the wider ε of Fig. 10 ours holds at 5 dB."
    ),
)

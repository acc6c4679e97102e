"""2009, section VII-B1: estimating the matrix."""

from typing import Any

import numpy as np
import pandas as pd

from ubss_core.base.arrays import Array
from ubss_core.base.defaults import EPSILON, LOUDEST
from ubss_core.base.errors import InputError
from ubss_core.experiments.base import Exhibit, Experiment, Measurement, Row, seed_from
from ubss_core.experiments.claims import TOLERANCE, Claim, by_method, holds, listed
from ubss_core.experiments.recordings import (
    OUR_INSTRUMENTS,
    OUR_SPEECH,
    OUR_THRESHOLDS,
    SNRS_DB,
    SSD_IN_NOISE,
    recordings,
)
from ubss_core.metrics import align_mixing, mixing_error
from ubss_core.mixing.base import Observation
from ubss_core.mixing.single_source import candidates_of
from ubss_core.pipeline import estimate_mixing
from ubss_core.plots import figures
from ubss_core.plots.figures import MATRIX_ERROR, Figure, axis
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.scene import mix
from ubss_core.scenes.sources import CLIP_RATE
from ubss_core.signals.directions import random_matrix
from ubss_core.signals.stft import Stft, real_points

EQ_30 = np.array(
    [[0.6504, 0.6528, 0.8820, -0.5735], [0.3818, -0.5921, 0.3664, 0.7279], [-0.6567, 0.4726, 0.2965, 0.3757]]
)
SSD = {"epsilon": EPSILON, "loudest": LOUDEST}
CLOUD_POINTS = 1500
PROPOSED = {"ssd": "SSD (our ssd)", "ssd-ratio": "SSD (as printed)"}
RIVALS = ["direction-kmeans", "ratio-histogram"]
TWO_FORMS = (
    "ssd-ratio is the algorithm as printed; ssd divides by the strongest channel, finds density peaks, and "
    "checks doubtful ones against the points where two sources sound."
)


def _errors(mixing: Array, mixtures: Array, seed: int, thresholds: dict[str, Any]) -> list[Row]:
    rows = []
    for method in [*PROPOSED, *RIVALS]:
        options = thresholds if method in PROPOSED else {}
        try:
            found = estimate_mixing(
                mixtures, CLIP_RATE, mixing.shape[1], method=method, inspect=False, seed=seed, **options
            )
            rows.append({"method": method, "mixing_error": mixing_error(mixing, found.mixing)})
        except InputError:  # too few points passed; finding no column scores 1, as in `mixing_error`
            rows.append({"method": method, "mixing_error": 1.0})
    return rows


def _fig_8_trial(order: list[int], rng: np.random.Generator) -> Measurement:
    names, sources = recordings("instruments")
    mixtures, rows = mix(sources[order], EQ_29), []
    for method in PROPOSED:
        found = estimate_mixing(
            mixtures, CLIP_RATE, 4, method=method, inspect=False, seed=seed_from(rng)
        ).mixing
        entries = {f"a{r + 1}{c + 1}": value for (r, c), value in np.ndenumerate(align_mixing(EQ_29, found))}
        rows.append({"method": method, "mixing_error": mixing_error(EQ_29, found)} | entries)
    return Measurement(rows, Exhibit(names, sources, mixtures, sample_rate=CLIP_RATE))


def _fig_8_claims(table: pd.DataFrame) -> list[Claim]:
    claimed, claims = mixing_error(EQ_29, EQ_30), []
    for method, errors in by_method(table, "mixing_error", "trial").items():
        paper = f"{PROPOSED[method]} finds eq. 29 with eq. 30's error, {claimed:.1e}"
        ours = f"{errors.mean():.1e}, from {errors.min():.1e} to {errors.max():.1e}"
        share = errors.mean() / claimed
        claims.append(holds(paper, ours, share <= 1 + TOLERANCE, beyond=share < 1 - TOLERANCE))
    return claims


def _fig_8_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    shown, rng = exhibits[None], np.random.default_rng(0)
    observation = Observation(shown.mixtures, 1.0, CLIP_RATE, Stft(), 4)
    loud = candidates_of(shown.mixtures, observation, SSD["loudest"], "strongest")
    panels = []
    for title, points in (
        ("Loud TF points", loud.points),
        ("Single-source points", loud.points[:, loud.imaginary < SSD["epsilon"]]),
    ):
        few = real_points(rng.permutation(points, axis=1)[:, :CLOUD_POINTS])
        few /= np.linalg.norm(few, axis=0) ** 0.75
        panels.append(figures.cloud(f"{title} ({points.shape[1]:,})", few, EQ_29, shown.names))
    ours = table[table["method"] == "ssd"].filter(regex=r"^a\d\d$").iloc[0].to_numpy().reshape(3, 4)
    given = {
        "The true matrix (eq. 29)": EQ_29,
        "The paper's estimate (eq. 30)": EQ_30,
        "Our estimate (ssd)": ours,
    }
    return panels + [figures.numbers(title, matrix, shown.names) for title, matrix in given.items()]


def _fig_9_trial(order: list[int], rng: np.random.Generator, n_sources: int) -> Measurement:
    mixing = random_matrix(3, n_sources, rng)
    return Measurement(_errors(mixing, mix(recordings("speech", n_sources)[1], mixing), seed_from(rng), SSD))


def _beats_rivals(errors: pd.DataFrame, method: str, where: str) -> Claim:
    lower, means = errors[method] < errors[RIVALS].min(axis=1), errors.mean()
    rival = means[RIVALS].idxmin()
    ours = f"In {lower.sum()} of {len(lower)}; overall {means[method]:.1e}, and {rival} {means[rival]:.1e}"
    return holds(f"{PROPOSED[method]} has a lower error than both rivals {where}", ours, lower.all())


def _fig_9_claims(table: pd.DataFrame) -> list[Claim]:
    errors = by_method(table, "mixing_error", "sources")
    rise = errors.iloc[-1] - errors.iloc[0]
    slower = holds(
        "SSD's error grows less than the rivals' from 4 to 6 sources",
        f"By {rise['ssd']:.0e} against {listed(rise[RIVALS], '.0e')}",
        rise["ssd"] < rise[RIVALS].min(),
    )
    return [*(_beats_rivals(errors, method, "for 4, 5 and 6 sources") for method in PROPOSED), slower]


def _error_figures(table: pd.DataFrame, exhibits: dict[Any, Exhibit]) -> list[Figure]:
    x, label = ("sources", "Sources") if "sources" in table else ("snr_db", "SNR (dB)")
    return [
        figures.compare(
            f"{centre.title()} error", table, x, "mixing_error", axis(label), MATRIX_ERROR, centre=centre
        )
        for centre in ("mean", "median")
    ]


def _fig_10_trial(order: list[int], rng: np.random.Generator, snr_db: float) -> Measurement:
    mixing = random_matrix(3, 4, rng)
    mixtures = mix(recordings("speech")[1], mixing, snr_db=snr_db, seed=seed_from(rng))
    return Measurement(_errors(mixing, mixtures, seed_from(rng), SSD_IN_NOISE))


def _fig_10_claims(table: pd.DataFrame) -> list[Claim]:
    errors = by_method(table, "mixing_error", "snr_db")
    above, below = errors.loc[15] - errors.loc[35], errors.loc[5] - errors.loc[10]

    def rises(paper: str, rise: pd.Series, true: object) -> Claim:
        return holds(
            paper, f"It rises by {rise['ssd']:.0e}, and the rivals' by {listed(rise[RIVALS], '.0e')}", true
        )

    return [
        *(_beats_rivals(errors, method, "from 5 to 35 dB") for method in PROPOSED),
        rises(
            "From 35 down to 15 dB, SSD's error rises less than the rivals'",
            above,
            above["ssd"] < above[RIVALS].min(),
        ),
        rises(
            "From 10 down to 5 dB, SSD's error rises faster than the rivals'",
            below,
            below["ssd"] > below[RIVALS].max(),
        ),
    ]


FIG_8 = Experiment(
    "2009-fig8",
    "Do single-source points line up with the matrix's columns?",
    "Fig. 8, eq. 29 and eq. 30: guitar, drums, bass and keyboard, 5 s at 16 kHz, mixed by eq. 29. The STFT "
    "has a 512-sample Hann window and half overlap, and ε = 0.01.",
    f"{OUR_INSTRUMENTS} The paper shows one run; our later trials deal the instruments to other columns. "
    "The clouds show some of the points, with their lengths compressed; the lines are the true columns. "
    f"{TWO_FORMS}",
    _fig_8_trial,
    _fig_8_claims,
    _fig_8_figures,
    trials=20,
    quick_trials=4,
    cause=(
        "Some points pass the test although several instruments sound. They drag the mean of eq. 10, but "
        "not a density peak."
    ),
)
FIG_9 = Experiment(
    "2009-fig9",
    "Does single-source detection estimate the matrix best?",
    "4, 5 or 6 voices in 3 channels, 3.75 s at 16 kHz. Each matrix is random, with unit columns and a "
    "condition number below 5. The rivals are Aïssa-El-Bey et al.'s (direction-kmeans) and Yilmaz & "
    "Rickard's (ratio-histogram).",
    f"{OUR_SPEECH} {TWO_FORMS}",
    _fig_9_trial,
    _fig_9_claims,
    _error_figures,
    trials=50,
    quick_trials=12,
    varies="sources",
    conditions=(4, 5, 6),
    cause=(
        "As printed, every point is divided by the first channel. A source that is faint there gives huge "
        "ratios, which wreck K-means."
    ),
)
FIG_10 = Experiment(
    "2009-fig10",
    "Does single-source detection withstand noise?",
    "Fig. 9's set-up with 4 voices, and white noise 5 to 35 dB below each channel. SSD tests only loud "
    "points.",
    f"{OUR_SPEECH} {OUR_THRESHOLDS} {TWO_FORMS}",
    _fig_10_trial,
    _fig_10_claims,
    _error_figures,
    trials=50,
    quick_trials=10,
    varies="snr_db",
    conditions=SNRS_DB,
    quick_conditions=(5, 10, 15, 25, 35),
    cause=(
        "From 15 dB up, ssd loses no column and has by far the lowest mean. At 10 dB it loses one for 2 "
        "matrices in 50 and ratio-histogram for 4, but by less, so that has a slightly lower mean. At low "
        "SNR direction-kmeans fails first. The printed form has Fig. 9's weakness."
    ),
)

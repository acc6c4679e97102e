"""The side experiments behind the causes in docs/papers.md: python -m tools.probe_papers"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import ubss_core as ubss
from ubss_core.base.arrays import Array
from ubss_core.experiments.paper_2006 import SAMPLES, TABLE_2_KINDS, voices
from ubss_core.experiments.recordings import SSD_IN_NOISE, recordings
from ubss_core.experiments.synthetic_2009 import table_1_sources
from ubss_core.mixing.base import Observation
from ubss_core.mixing.single_source import picked_blocks
from ubss_core.nullspace import ggd
from ubss_core.nullspace.lp import minimum_lp
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.scenes.sources import CLIP_RATE, SETS, SYNTHETIC, sparse
from ubss_core.signals.directions import angles, closest_pair, random_matrix, unit_columns
from ubss_core.signals.stft import real_points

Rows = Iterator[dict[str, Any]]


def draws(count: int) -> Iterator[np.random.Generator]:
    """Those of the first `count` trials of `ubss reproduce`."""
    return (np.random.default_rng([0, number]) for number in range(count))


def in_time(sources: Array, mixing: Array, method: str, **options: Any) -> Array:
    return ubss.separate(mixing @ sources, mixing=mixing, method=method, domain="time", **options).sources


def focuss_against_l1() -> Rows:
    for count in (4, 5, 6):
        for rng in draws(50):
            sources = np.array([sparse(rng, 1000) for _ in range(count)])
            mixing = random_matrix(3, count, rng, max_condition=np.inf)
            l1, focuss = in_time(sources, mixing, "l1"), in_time(sources, mixing, "focuss")
            best = in_time(sources, mixing, "ggd-map", exponents=0.8)
            same = np.abs(l1 - focuss).max(axis=0)[sources.any(axis=0)] < 0.01
            lead = ubss.sir(sources, best) - ubss.sir(sources, l1)
            yield {"case": count, "same answer": same.mean(), "lead of the global minimum": lead}


def table_1_with_the_true_model() -> Rows:
    for levels in ((1, 1, 1, 1), (2, 2, 1, 1)):
        for rng in draws(50):
            sources = table_1_sources(rng) * np.array(levels)[:, None]
            mixing, true = random_matrix(3, 4, rng, max_condition=np.inf), ggd.fit(sources)
            told = in_time(
                sources, mixing, "ggd-mmse", beta_init=true.beta, variance_init=true.variance, n_iter=0
            )
            lead = ubss.sir(sources, told) - ubss.sir(sources, in_time(sources, mixing, "l1"))
            yield {"case": levels, "lead": lead, "reaches 5.2 dB": float(lead >= 5.2)}


def fig_8_stray_points() -> Rows:
    """Eq. 10's mean over each true column's nearest points, with and without those that lie far off it."""
    observation = Observation(EQ_29 @ recordings("instruments")[1], 1.0, CLIP_RATE, ubss.Stft(), 4)
    points = unit_columns(real_points(next(picked_blocks(observation, 0.01, 0.2, "first")).points))
    off = angles(EQ_29, points)
    for degrees in (90, 5):
        members = (off == off.min(axis=0)) & (off < degrees)
        error = ubss.mixing_error(EQ_29, points * np.sign(points[0]) @ members.T)
        yield {"case": f"within {degrees}°", "share of points": members.sum() / off.shape[1], "error": error}


def matrix_error_by_geometry() -> Rows:
    options: dict[str, Any]
    for snr_db, options in ((None, {}), (25, SSD_IN_NOISE)):
        for rng in draws(50):
            mixing = random_matrix(3, 4, rng)
            mixtures = ubss.mix(recordings("speech")[1], mixing, snr_db=snr_db)
            kind = "a first entry below 0.2" if np.abs(mixing[0]).min() < 0.2 else "the rest"
            row: dict[str, Any] = {
                "case": f"SNR {snr_db}, "
                + ("two columns within 12°" if closest_pair(mixing)[2] < 12 else kind)
            }
            for method, own in (("ssd", options), ("ssd-ratio", options), ("ratio-histogram", {})):
                found = ubss.estimate_mixing(mixtures, CLIP_RATE, 4, method=method, **own)
                row[method] = ubss.mixing_error(mixing, found.mixing)
            yield row


def fig_11_ceiling() -> Rows:
    """Leads over `subspace`, all with the true matrix."""
    for group in SETS:
        sources, stft = recordings(group)[1], ubss.Stft()

        def sir(method: str, sources: Array = sources, **options: Any) -> float:
            found = ubss.separate(EQ_29 @ sources, CLIP_RATE, mixing=EQ_29, method=method, **options)
            return ubss.score(sources, found.sources).sir

        true, rival = ggd.fit(real_points(stft.forward(sources))), sir("subspace")
        told = {"beta_init": true.beta, "variance_init": true.variance / true.variance.mean(), "n_iter": 0}
        runs: dict[str, Any] = {"EM": {}, "true β and σ²": told, "per band": {"per_band": True}}
        yield {"case": group} | {name: sir("ggd-mmse", **options) - rival for name, options in runs.items()}


def fig_12_without_the_wider_epsilon() -> Rows:
    sources = recordings("speech")[1]
    for rng in draws(10):
        mixtures = ubss.mix(sources, rng.permutation(EQ_29, axis=1), snr_db=5, seed=int(rng.integers(2**31)))
        found = ubss.separate(
            mixtures, CLIP_RATE, 4, method="ggd-mmse", mixing_method="ssd", overlaps=False, inspect=False
        )
        yield {"case": "5 dB SNR", "SIR": ubss.score(sources, found.sources).sir}


def table_2_from_the_true_matrix() -> Rows:
    """Eq. 19 exactly as printed, at a rate of 0.05, with the right exponents."""
    for rng in draws(3):
        mixing, p = table_1(3), np.array([[3.0], [3.0], [1.0]])
        mixtures = mixing @ [SYNTHETIC[kind](rng, SAMPLES) for kind in TABLE_2_KINDS.values()]
        for batch in np.hsplit(mixtures, 10) * 20:
            found = minimum_lp(batch, mixing, p[:, 0])
            scores = -p * np.abs(found) ** (p - 1) * np.sign(found)
            mixing = mixing - 0.05 * mixing @ (scores @ found.T / 500 + np.eye(3))
        yield {
            "case": "200 batches",
            "degrees between the sub-Gaussian columns": angles(mixing, mixing)[0, 1],
        }


def fig_3_by_batches() -> Rows:
    for seed, rng in enumerate(draws(20)):
        sources, mixing = voices(rng)[1], table_1(3)
        change = in_time(sources, mixing, "l1") - in_time(sources, mixing, "ggd-map", exponents=0.8)
        differs = np.mean(np.abs(change).max(axis=0) > 1e-6)
        for n_batches in (20, 200):
            blind: dict[str, Any] = {"mixing_method": "natural-gradient", "domain": "time", "seed": seed}
            blind |= {"mixtures": mixing @ sources, "n_sources": 3, "n_batches": n_batches}
            ours = ubss.separate(method="ggd-map", exponent_rule="speech", **blind)
            l1 = ubss.separate(method="l1", fixed_exponent=1, **blind)
            lead = ubss.score(sources, ours.sources).sir - ubss.score(sources, l1.sources).sir
            yield {"case": f"{n_batches} batches", "lead": lead, "samples that differ": differs}


PROBES: tuple[Callable[[], Rows], ...] = (
    focuss_against_l1,
    table_1_with_the_true_model,
    fig_8_stray_points,
    matrix_error_by_geometry,
    fig_11_ceiling,
    fig_12_without_the_wider_epsilon,
    table_2_from_the_true_matrix,
    fig_3_by_batches,
)

if __name__ == "__main__":
    for probe in PROBES:
        cases = pd.DataFrame(probe()).groupby("case")
        summary = cases.agg(["mean", "median", "max"])
        summary["trials", ""] = cases.size()
        print(f"\n{probe.__name__}\n{summary.to_string(float_format='{:.3g}'.format)}")

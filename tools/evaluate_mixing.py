"""Measures the matrix estimators: python -m tools.evaluate_mixing [SISEC_FOLDER] [--trials N]."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click
import numpy as np
import soundfile

import ubss_core as ubss
from tools.tables import print_table
from ubss_core.base.arrays import Array
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import CLIP_RATE, SETS
from ubss_core.signals.directions import random_matrix

METHODS = ("local-pca", "ssd", "ssd-ratio", "ratio-histogram", "direction-kmeans")

Case = tuple[Array, int, Array]  # mixtures, their rate, the true matrix


def random_cases(keys: tuple[str, ...], trials: int, snr_db: float | None = None) -> Iterator[Case]:
    """Three channels, with columns at least 10° apart."""
    for seed in range(trials):
        matrix = random_matrix(3, len(keys), np.random.default_rng(seed), min_degrees=10)
        yield ubss.mix(ubss.load_sources(keys), matrix, snr_db=snr_db, seed=seed), CLIP_RATE, matrix


def stereo_cases(trials: int) -> Iterator[Case]:
    """Three to five of the voices, panned at least 12° apart."""
    for seed in range(trials):
        rng, count = np.random.default_rng(seed), 3 + seed % 3
        turns = np.radians(np.sort(rng.uniform(0, 90 - 12 * (count - 1), count)) + 12 * np.arange(count))
        matrix = np.array([np.cos(turns), np.sin(turns)])
        yield matrix @ ubss.load_sources(rng.permutation(SETS["speech"])[:count].tolist()), CLIP_RATE, matrix


def sisec_cases(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*/mix.flac")):
        samples, rate = soundfile.read(path)
        yield samples.T, rate, np.loadtxt(path.with_name("matrix.csv"), delimiter=",")


def row(label: str, cases: list[Case]) -> list[str]:
    """Each method's mean ε_A given the count, then local-pca's worst, its right counts, and false alarms."""
    errors: dict[str, list[float]] = {method: [] for method in METHODS}
    for mixtures, rate, matrix in cases:
        for method in METHODS:
            with suppress(ubss.InputError):
                found = ubss.estimate_mixing(mixtures, rate, matrix.shape[1], method=method).mixing
                errors[method].append(ubss.mixing_error(matrix, found))
    cells = [
        (f"{np.mean(values):.0e}" if values else "")
        + (f" ({len(cases) - len(values)} refused)" if len(values) < len(cases) else "")
        for values in errors.values()
    ]
    counted = sum(ubss.estimate_mixing(x, rate).mixing.shape == matrix.shape for x, rate, matrix in cases)
    alarms = sum(not check_fit(x, rate).fits for x, rate, _ in cases)
    cells += [f"{max(errors['local-pca']):.0e}", f"{counted}/{len(cases)}", str(alarms)]
    return [label, *cells]


def rows(groups: dict[str, Iterator[Case]]) -> Iterator[list[str]]:
    yield ["Scene", *METHODS, "local-pca, worst", "counted right", "false misfit alarms"]
    for label, cases in groups.items():
        yield row(label, list(cases))


@click.command()
@click.argument("sisec", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--trials", type=click.IntRange(1), default=40, help="Random matrices in each row.")
def main(sisec: Path | None, trials: int) -> None:
    """Score demo mixes, and from the folder SISEC the cases that have mix.flac and matrix.csv."""
    speech = SETS["speech"]
    groups: dict[str, Iterator[Case]] = {}
    for name, keys in SETS.items():
        groups[f"{name}, eq. 29"] = iter([(EQ_29 @ ubss.load_sources(keys[:4]), CLIP_RATE, EQ_29)])
    groups |= {f"{count} voices": random_cases(speech[:count], trials) for count in (4, 5, 6)}
    groups |= {name: random_cases(keys, trials) for name, keys in SETS.items() if name != "speech"}
    groups |= {f"4 voices, {snr} dB SNR": random_cases(speech[:4], trials, snr) for snr in (20, 5)}
    groups["3 to 5 voices, stereo"] = stereo_cases(trials)
    if sisec:
        groups["SiSEC dev1"] = sisec_cases(sisec)
    print_table("Matrix estimators: mean ε_A", rows(groups))


if __name__ == "__main__":
    main()

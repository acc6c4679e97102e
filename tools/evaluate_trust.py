"""Counting, songs, noise and `expected_sdr` on held-out sound: `python -m tools.evaluate_trust FOLDER`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

import ubss_core as ubss
from tools.tables import print_table
from tools.training import corpus, hard_mixes, widths
from ubss_core.base.arrays import Array
from ubss_core.base.paths import APP_ROOT
from ubss_core.mixing.cancellation import TOO_MUCH
from ubss_core.scenes.sources import CLIP_RATE, SETS
from ubss_core.trust.doubts import REGIONS
from ubss_core.trust.quality import CALIBRATED, HIGHEST_DB, LOWEST_DB

COUNTED_MIXES, COUNTING_SEED = 400, 11  # the audition's margins were chosen with seed 10
NOISY_SCENES = {"42° and 48°, 20 dB SNR": ((42, 48), 20), "15°, 45° and 75°, 10 dB SNR": ((15, 45, 75), 10)}
VOICE_DRAWS, SONG_EXCERPTS = 6, 3
PLOT = APP_ROOT / "docs" / "calibration.png"


def counts(folder: Path) -> Iterator[list[str]]:
    outcomes = (
        "Right",
        "Right, with a warning",
        "Wrong, and the warning names the count",
        "Wrong, and none does",
    )
    sounds, tally = corpus.load(folder, "validation"), Counter[tuple[str, str]]()
    for number in range(COUNTED_MIXES):
        mix = hard_mixes.draw(np.random.default_rng([COUNTING_SEED, number]), sounds)
        found, count = ubss.estimate_mixing(mix.mixtures, hard_mixes.RATE), len(mix.images)
        named = any(str(count) in re.findall(r"\d", each.partition("may be")[2]) for each in found.warnings)
        if found.mixing.shape[1] == count:
            outcome = outcomes[1] if found.warnings else outcomes[0]
        else:
            outcome = outcomes[2] if named else outcomes[3]
        tally.update([(mix.trouble, outcome), ("all", outcome)])
    yield ["Trouble", *outcomes]
    for trouble in (*hard_mixes.TROUBLES, "all"):
        yield [trouble, *(str(tally[trouble, outcome]) for outcome in outcomes)]


def songs(folder: Path) -> Iterator[list[str]]:
    rng, tally = np.random.default_rng(6), Counter[str]()
    for song in corpus.music_files(folder, held_out=True):
        results = [ubss.separate(each, hard_mixes.RATE) for each in widths.excerpts(song, SONG_EXCERPTS, rng)]
        said = [" ".join(result.warnings) for result in results]
        tally.update(
            {
                "Songs": int(bool(results)),
                "Songs whose excerpts get different methods": len({each.method for each in results}) > 1,
                "Excerpts": len(results),
                "With outputs that cancel": sum(each.quality.energy_ratio > TOO_MUCH for each in results),
                "With no warning about position": sum(REGIONS not in each for each in said),
                "With no warning at all": said.count(""),
            }
        )
    yield list(tally)
    yield [str(int(count)) for count in tally.values()]


def noise() -> Iterator[list[str]]:
    yield ["Method", *NOISY_SCENES]
    for method in ("wiener-net", "wiener-nmf", "mask", "oracle-wiener"):
        means = [
            np.mean([_sdr_in_noise(method, degrees, snr_db, seed) for seed in range(VOICE_DRAWS)])
            for degrees, snr_db in NOISY_SCENES.values()
        ]
        yield [f"`{method}`", *(f"{mean:.1f}" for mean in means)]


def _sdr_in_noise(method: str, degrees: tuple[int, ...], snr_db: float, seed: int) -> Array:
    voices = ubss.load_sources(
        np.random.default_rng(seed).permutation(SETS["speech"])[: len(degrees)].tolist()
    )
    matrix = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    mixtures = ubss.mix(voices, matrix, snr_db=snr_db, seed=seed)
    result = ubss.separate(mixtures, CLIP_RATE, len(degrees), method=method, references=voices, window_ms=64)
    return ubss.sdr_of_images(matrix.T[:, :, None] * voices[:, None], result.images)


def calibration(folder: Path) -> Iterator[list[str]]:
    """From the held-out outputs that tools.training.calibration left in the folder. It also draws PLOT."""
    from matplotlib.figure import Figure  # in the "train" extra

    figure, limits = Figure((8, 4), layout="constrained"), (LOWEST_DB - 1, HIGHEST_DB + 1)
    yield ["Method", "Recordings", "Outputs", "Mean error, dB", "Bias, dB", "A constant guess's error, dB"]
    for network, axes in zip(CALIBRATED, figure.subplots(1, 2), strict=True):
        stored = np.load(folder / f"{network}-sdr.npz")
        axes.set(
            title=network, xlabel="Expected SDR, dB", ylabel="Achieved SDR, dB", xlim=limits, ylim=limits
        )
        axes.plot(limits, limits, color="grey", linewidth=1)
        for label, chosen, colour in (
            ("Clean", ~stored["noisy"], "#0072B2"),
            ("Noisy or coded", stored["noisy"], "#E69F00"),
        ):
            expected, achieved = stored["expected"][chosen], stored["achieved"][chosen]
            axes.scatter(expected, achieved, 10, colour, alpha=0.7, label=label, linewidths=0)
            errors = (
                np.abs(expected - achieved),
                expected - achieved,
                np.abs(np.median(achieved) - achieved),
            )
            yield [f"`{network}`", label, str(chosen.sum()), *(f"{error.mean():.1f}" for error in errors)]
        axes.legend(frameon=False)
    figure.savefig(PLOT, dpi=110)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER is the one that tools.training and tools.training.calibration were given."""
    print_table("Counting pan-pot mixes", counts(folder))
    print_table("Produced songs", songs(folder))
    print_table("Noise: mean image SDR in dB", noise())
    print_table("expected_sdr", calibration(folder))


if __name__ == "__main__":
    main()

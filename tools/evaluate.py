"""Separation quality, as Markdown tables: `python -m tools.evaluate [SISEC_FOLDER]`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
import soxr

import ubss_core as ubss
from tools.tables import print_table
from ubss_core import files
from ubss_core.methods import taking_a_matrix
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import CLIP_RATE, SETS

CONDITIONS = {"16 kHz": (16_000, None), "44.1 kHz": (44_100, None), "20 dB SNR": (16_000, 20)}


def _separated(scene: ubss.Scene, method: str, n_sources: int | None) -> ubss.Separation:
    """Blind with default settings, unless the method is an oracle."""
    mixing, truth = (scene.mixing, scene.sources) if ubss.SEPARATORS[method].oracle else (None, None)
    return ubss.separate(
        scene.mixtures, scene.sample_rate, n_sources, method=method, mixing=mixing, references=truth
    )


def demo_sets(methods: Sequence[str]) -> Iterator[list[str]]:
    yield ["Method", *(name.title() for name in SETS)]
    for method in methods:
        cells = []
        for keys in SETS.values():
            sirs = []
            for rate, snr_db in CONDITIONS.values():
                sources = soxr.resample(ubss.load_sources(keys[:4]).T, CLIP_RATE, rate).T
                scene = ubss.Scene(ubss.mix(sources, EQ_29, snr_db=snr_db), rate, sources, EQ_29)
                sirs.append(ubss.score(sources, _separated(scene, method, 4).sources).sir)
            cells.append(" / ".join(f"{sir:.1f}" for sir in sirs))
        yield [f"`{method}`", *cells]


def sisec(folder: Path, methods: Sequence[str]) -> Iterator[list[str]]:
    """Each case is a folder with mix.flac, matrix.csv and source_N.flac. The sources are counted blindly."""
    cases = sorted(path.parent for path in folder.glob("*/mix.flac"))
    yield ["Method", *(case.name for case in cases), "Mean"]
    for method in methods:
        means = []
        for case in cases:
            sources, rate = files.read_sources(sorted(case.glob("source_*.flac")))
            matrix, sources = files.read_matrix(case / "matrix.csv"), sources.astype(float)
            result = _separated(
                ubss.Scene(files.read_audio(case / "mix.flac")[0], rate, sources, matrix), method, None
            )
            means.append(ubss.image_sdr(sources, matrix, result.sources.astype(float), result.mixing).mean())
        yield [f"`{method}`", *(f"{mean:.1f}" for mean in [*means, np.mean(means)])]


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--method", "methods", multiple=True, type=click.Choice(taking_a_matrix()), default=taking_a_matrix()
)
def main(folder: Path | None, methods: tuple[str, ...]) -> None:
    """Score the separators on the demo sets, and on the SiSEC cases in FOLDER."""
    if folder:
        print_table("Mean image SDR in dB", sisec(folder, methods))
    print_table(f"SIR in dB with eq. 29's matrix, at {' / '.join(CONDITIONS)}", demo_sets(methods))


if __name__ == "__main__":
    main()

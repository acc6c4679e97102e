"""Writes the demo sets as cases for `ubss evaluate`: `python -m tools.demo_cases FOLDER`."""

from pathlib import Path

import click

import ubss_core as ubss
from ubss_core.files import format_matrix
from ubss_core.files.audio import resampled
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import CLIP_RATE, SETS

CONDITIONS = {"16kHz": (16_000, None), "44kHz": (44_100, None), "20dB-SNR": (16_000, 20)}


def write(folder: Path) -> None:
    """Each set through eq. 29's matrix: as it is, resampled to 44.1 kHz, and in noise."""
    for name, keys in SETS.items():
        for condition, (rate, snr_db) in CONDITIONS.items():
            case = folder / f"{name}-{condition}"
            case.mkdir(parents=True)
            sources = resampled(ubss.load_sources(keys[:4]), CLIP_RATE, rate)
            ubss.write_wav(case / "mix.wav", ubss.mix(sources, EQ_29, snr_db=snr_db), rate)
            for number, source in enumerate(sources, 1):
                ubss.write_wav(case / f"source_{number}.wav", source, rate)
            (case / "matrix.csv").write_text(format_matrix(EQ_29))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    write(folder)


if __name__ == "__main__":
    main()

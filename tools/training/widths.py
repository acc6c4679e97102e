"""Fit the odds that a stereo recording is a wide mix: python -m tools.training.widths FOLDER"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tools.training import corpus, hard_mixes, regression
from tools.training.examples import Corpus, draw_matrix
from tools.training.hard_mixes import RATE
from tools.training.rooms import in_random_room
from ubss_core.base.arrays import Array
from ubss_core.base.threads import one_blas_thread
from ubss_core.mixing import width
from ubss_core.mixing.fit import check_fit
from ubss_core.scenes.sources import SYNTHETIC

EXCERPTS = 8  # of each song
PAN_POT_MIXES, ROOMS, SYNTHETIC_MIXES = 1800, 600, 150
NARROW_DB = -25  # a song with less side power than this is mono, or nearly
PENALTY = 10.0


def excerpts(song: Path, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """Up to `count` excerpts (2, n) of a file, if it is a song in real stereo."""
    about = soundfile.info(song)
    for _ in range(count if about.channels == 2 and about.duration > 30 else 0):
        length = int(rng.uniform(3, 14) * about.samplerate)
        excerpt = soundfile.read(song, length, int(rng.integers(about.frames - length)))[0]
        mixtures = soxr.resample(excerpt, about.samplerate, RATE).T
        if excerpt.any() and check_fit(mixtures, RATE).side_db > NARROW_DB:
            yield mixtures


def songs(folder: Path, held_out: bool, rng: np.random.Generator) -> Iterator[Array]:
    """Excerpts (2, n) of the corpus's music as it was produced."""
    for song in corpus.music_files(folder, held_out):
        yield from excerpts(song, EXCERPTS, rng)


def others(sounds: Corpus, rng: np.random.Generator, share: float = 1.0) -> Iterator[Array]:
    """Stereo recordings (2, n) that aren't wide."""
    for _ in range(int(share * PAN_POT_MIXES)):
        yield hard_mixes.draw(rng, sounds).mixtures[:2]
    for _ in range(int(share * ROOMS)):
        yield in_random_room(rng, sounds, 2, int(rng.integers(2, 5)), int(rng.integers(3, 11)))[0].sum(axis=0)
    for _ in range(int(share * SYNTHETIC_MIXES)):
        kinds = rng.choice(list(SYNTHETIC), rng.integers(2, 6))
        yield draw_matrix(rng, 2, len(kinds)) @ [SYNTHETIC[kind](rng, 4 * RATE) for kind in kinds]


def measured(recordings: Iterator[Array]) -> Array:
    fits = (check_fit(mixtures, RATE) for mixtures in recordings)
    return np.array([fit.width_measures for fit in fits if fit.width_measures])


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.widths", description=__doc__)
    parser.add_argument("folder", type=Path, help="where python -m tools.training built the corpus")
    folder, rng = parser.parse_args().folder, np.random.default_rng(4)
    wide, rest = measured(songs(folder, False, rng)), measured(others(corpus.load(folder, "train"), rng))
    regression.fit(width.ODDS, np.vstack([wide, rest]), np.arange(len(wide) + len(rest)) < len(wide), PENALTY)
    for name, recordings in (
        ("songs", songs(folder, True, rng)),
        ("other recordings", others(corpus.load(folder, "validation"), rng, 0.3)),
    ):
        verdicts = [check_fit(mixtures, RATE).kind == "wide" for mixtures in recordings]
        print(f"Held-out {name} taken for wide: {sum(verdicts)} of {len(verdicts)}")


if __name__ == "__main__":
    main()

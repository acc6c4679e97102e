"""Fit `expected_sdr` for one network, and check it: python -m tools.training.calibration NETWORK FOLDER"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import oaconvolve

from tools.training import corpus, hard_mixes, regression, room_validation
from tools.training.examples import Corpus, draw_sources, pick
from tools.training.hard_mixes import RATE
from tools.training.rooms import draw_studio, in_random_room
from ubss_core import separate
from ubss_core.base.arrays import Array
from ubss_core.base.regression import load_regression
from ubss_core.metrics import pair_images
from ubss_core.scenes.scene import add_noise
from ubss_core.separation import Separation
from ubss_core.separators.room.band import Band
from ubss_core.trust import quality

RECORDINGS = {"wiener-net": (450, 120), "room-net": (260, 50)}  # to fit on, and held out
ROOM_SHAPES = {
    (2, 2): 0.22,
    (2, 3): 0.36,
    (2, 4): 0.26,
    (2, 5): 0.04,
    (3, 3): 0.03,
    (3, 4): 0.06,
    (4, 5): 0.03,
}
ROOM_SECONDS = {3: 0.2, 5: 0.35, 8: 0.3, 12: 0.15}
TROUBLES = {None: 0.75, "noise": 0.1, "coded": 0.15}  # None draws any; the other two are the hardest to judge
WRONG_COUNT, NOISY, PRODUCED = 0.08, 0.25, 0.12  # shares of the recordings
PENALTY = 15.0

Recording = tuple[Array, Array]  # mixtures (m, n) and true images (M, m, n)


def pan_pot(rng: Generator, sounds: Corpus) -> Recording:
    mix = hard_mixes.draw(rng, sounds, pick(rng, TROUBLES))
    return mix.mixtures, mix.images


def room(rng: Generator, sounds: Corpus) -> Recording:
    (n_channels, n_sources), seconds = pick(rng, ROOM_SHAPES), pick(rng, ROOM_SECONDS)
    if rng.random() < PRODUCED:
        tracks = draw_sources(
            rng, sounds, str(rng.choice(["stems", "any"])), n_sources, RATE, seconds * RATE, True
        )
        responses = draw_studio(rng, n_sources, Band(0, RATE / 2))[0]
        images = oaconvolve(tracks[:, None], responses, axes=2)[..., : seconds * RATE]
    else:
        images = in_random_room(rng, sounds, n_channels, n_sources, seconds)[0]
    return _with_noise(rng, images)


def _with_noise(rng: Generator, images: Array) -> Recording:
    snr_db = rng.uniform(5, 30) if rng.random() < NOISY else 60
    return add_noise(images.sum(axis=0), snr_db, int(rng.integers(1 << 30))), images


def recordings(network: str, folder: Path, held_out: bool) -> Iterator[tuple[Generator, Recording]]:
    """Held-out ones have other voices, and rooms from another simulator."""
    sounds = corpus.load(folder, "validation" if held_out else "train")
    for number in range(RECORDINGS[network][held_out]):
        rng = np.random.default_rng([5, held_out, number])
        if network == "wiener-net":
            yield rng, pan_pot(rng, sounds)
        elif held_out:
            yield rng, _with_noise(rng, room_validation.case(sounds, 1000 + number).images)
        else:
            yield rng, room(rng, sounds)


def achieved(images: Array, result: Separation) -> Array:
    """Each output's image SDR at the best pairing, (K,). One that no source is left for gets the lowest."""
    outputs, by_source = pair_images(images, result.images)
    sdr = np.full(len(result.parts), quality.LOWEST_DB)
    sdr[outputs[outputs >= 0]] = by_source[outputs >= 0]
    return sdr.clip(quality.LOWEST_DB, quality.HIGHEST_DB)


def examples(network: str, folder: Path, held_out: bool) -> tuple[Array, Array, Array]:
    """For each output: its measures (N, k), its SDR (N,), and whether its recording was noisy (N,)."""
    measures, sdrs, noisy = [], [], []
    for rng, (mixtures, images) in recordings(network, folder, held_out):
        count = len(images) if rng.random() < 0.5 else None
        if not held_out and rng.random() < WRONG_COUNT:
            count = int(np.clip(len(images) + rng.choice([-1, 1]), 1, 8))
        result = separate(mixtures, RATE, count, method=network)
        measures.append(
            quality.measures(*quality.excerpts(result.parts, result.residual, RATE), RATE, network)
        )
        sdrs.append(achieved(images, result))
        noisy += [np.var(mixtures - images.sum(axis=0)) > 1e-3 * mixtures.var()] * len(result.parts)
    return np.vstack(measures), np.concatenate(sdrs), np.array(noisy)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.calibration", description=__doc__)
    parser.add_argument("network", choices=quality.CALIBRATED)
    parser.add_argument("folder", type=Path, help="where python -m tools.training built the corpus")
    arguments = parser.parse_args()
    name, folder = f"{arguments.network}-sdr", arguments.folder
    measures, sdrs, _ = fitting = examples(arguments.network, folder, False)
    np.savez(folder / f"{name}-fitting.npz", *fitting)
    regression.fit(name, measures, sdrs, PENALTY)

    measures, sdrs, noisy = examples(arguments.network, folder, True)
    expected = load_regression(name).predict(measures).clip(quality.LOWEST_DB, quality.HIGHEST_DB)
    np.savez(folder / f"{name}.npz", measures=measures, expected=expected, achieved=sdrs, noisy=noisy)
    for label, chosen in (("clean", ~noisy), ("noisy or coded", noisy)):
        print(f"{label}: {np.abs(expected - sdrs)[chosen].mean():.1f} dB off, over {chosen.sum()} outputs")


if __name__ == "__main__":
    main()

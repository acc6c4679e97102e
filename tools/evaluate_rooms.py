"""Separation of microphone recordings, as Markdown tables: `python -m tools.evaluate_rooms [FOLDER]`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from scipy.signal import oaconvolve

import ubss_core as ubss
from tools.tables import print_table
from ubss_core.base.arrays import Array
from ubss_core.scenes.sources import CLIP_RATE, SETS

METHODS = ("room-net", "cacgmm", "duet", "ggd-mmse", "l1", "mask", "pinv", "oracle-mask", "oracle-wiener")
DETERMINED = ("auxiva", "ilrma")
SCENES = 6  # of each kind
COUNTED_SCENES = 30  # for each number of voices
LEAST_DEGREES = 20


def _places(rng: np.random.Generator, n_sources: int, reach: int) -> tuple[Array, Array]:
    """Demo voices, and directions within `reach` degrees of straight ahead, in steps of 5."""
    voices = ubss.load_sources(rng.choice(SETS["speech"], n_sources, replace=False).tolist())
    while True:
        degrees = 5 * np.sort(rng.integers(-reach // 5, reach // 5 + 1, n_sources))
        if np.diff(degrees).min() >= LEAST_DEGREES:
            return voices, degrees


def simulated(number: int, n_channels: int, n_sources: int) -> Array:
    """Images (M, m, n) in a room of 0.25 s. A pair is 5 cm to 1 m apart; an array is a circle of 16 cm."""
    rng = np.random.default_rng([number, n_channels, n_sources])
    voices, degrees = _places(rng, n_sources, 70 if n_channels == 2 else 170)
    size = rng.uniform([4.5, 4.5, 2.5], [7, 6, 3.2])
    centre = np.append(size[:2] / 2 + rng.uniform(-0.4, 0.4, 2), 1.3)
    spacing = np.exp(rng.uniform(np.log(0.05), 0)) if n_channels == 2 else 0.16
    around, turns = np.arange(n_channels) * 2 * np.pi / n_channels, np.radians(degrees)
    microphones = spacing / 2 * np.column_stack([np.cos(around), np.sin(around), 0 * around])
    sources = rng.uniform(1, 1.4, (n_sources, 1)) * np.column_stack([np.sin(turns), np.cos(turns), 0 * turns])
    room = ubss.Room.of(
        size=size, reverberation=0.25, microphones=centre + microphones, sources=centre + sources
    )
    return ubss.simulate(voices, CLIP_RATE, room)


def measured(number: int, responses: Array, n_sources: int) -> Array:
    """Images (M, 2, n) through responses (37, 2, taps), which run from −90° to 90°."""
    voices, degrees = _places(np.random.default_rng([number, n_sources]), n_sources, 90)
    return oaconvolve(voices[:, None], responses[degrees // 5 + 18], axes=2)[..., : voices.shape[1]]


def rows(columns: dict[str, list[Array]], methods: Sequence[str]) -> Iterator[list[str]]:
    """Each column's mean over its scenes of true images. Only the count is given, unless to an oracle."""
    yield ["Method", *columns, "Mean"]
    for method in ("even split", *methods):
        means = [np.mean([_sdr(images, method) for images in scenes]) for scenes in columns.values()]
        yield [
            f"`{method}`" if method in ubss.SEPARATORS else "An even split",
            *(f"{mean:.1f}" for mean in [*means, np.mean(means)]),
        ]


def _sdr(images: Array, method: str) -> float:
    if method not in ubss.SEPARATORS:
        return float(ubss.sdr_of_images(images, [images.mean(axis=0)] * len(images)).mean())
    references = images if ubss.SEPARATORS[method].oracle else None
    result = ubss.separate(images.sum(axis=0), CLIP_RATE, len(images), method=method, references=references)
    return float(ubss.sdr_of_images(images, result.images).mean())


def counts(groups: dict[str, list[Array]]) -> Iterator[list[str]]:
    yield ["Scenes", "Counted right", "Wrong, with a warning", "Wrong, with none"]
    for name, scenes in groups.items():
        right, warned = 0, 0
        for images in scenes:
            found = ubss.estimate_mixing(images.sum(axis=0), CLIP_RATE)
            right += found.mixing.shape[1] == len(images)
            warned += found.mixing.shape[1] != len(images) and bool(found.warnings)
        yield [name, f"{right} of {len(scenes)}", str(warned), str(len(scenes) - right - warned)]


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, type=click.Choice(METHODS), default=METHODS)
def main(folder: Path | None, methods: tuple[str, ...]) -> None:
    """Score simulated rooms, and from FOLDER the live cases and surrey_room_a.npz.

    A live case is a folder of image_N.flac, at 16 kHz.
    """
    full_rank = [method for method in methods if method in ("room-net", "cacgmm", "oracle-wiener")]
    counted = {
        f"{n} voices, simulated": [simulated(i, 2, n) for i in range(COUNTED_SCENES)] for n in (2, 3, 4)
    }
    if folder:
        live = {
            case.name: [np.array([ubss.read_audio(path)[0] for path in sorted(case.glob("image_*.flac"))])]
            for case in sorted(path.parent for path in folder.glob("*/image_1.flac"))
        }
        print_table("Live recordings: mean image SDR in dB", rows(live, methods))
        responses = np.load(folder / "surrey_room_a.npz")["ir"]
        head = {f"{n} voices": [measured(i, responses, n) for i in range(COUNTED_SCENES)] for n in (2, 3, 4)}
        print_table(
            "A dummy head in a measured room", rows({name: s[:SCENES] for name, s in head.items()}, full_rank)
        )
        counted |= {f"{name}, dummy head": scenes for name, scenes in head.items()}
        counted["Live recordings"] = [scenes[0] for scenes in live.values()]
    shapes = ((2, 3), (2, 4), (3, 4), (4, 5))
    rooms = {f"{m} × {n}": [simulated(i, m, n) for i in range(SCENES)] for m, n in shapes}
    print_table("Simulated rooms", rows(rooms, full_rank))
    two = {"2 × 2": [simulated(i, 2, 2) for i in range(SCENES)]}
    print_table("A microphone for each voice", rows(two, [*full_rank, *DETERMINED]))
    print_table("Counting", counts(counted))


if __name__ == "__main__":
    main()

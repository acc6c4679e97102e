"""`ubss mix`: sources and a matrix or a room in, one multichannel file out."""

from glob import escape
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ubss_core.cli.common import (
    INPUT_FILE,
    OUTPUT_FILE,
    overwrite_option,
    progress_bar,
    scene_option,
    seed_option,
)

if TYPE_CHECKING:
    from ubss_core.scenes.scene import Scene
    from ubss_core.scenes.settings import Settings


@click.command("mix")
@click.argument("source", nargs=-1)
@click.option("--matrix", type=INPUT_FILE, help="The mixing matrix: one row a channel, one column a source.")
@click.option("--snr", type=float, help="Add white noise this many dB below each channel.")
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The WAV file to write.")
@seed_option
@scene_option
@overwrite_option
def command(
    source: tuple[str, ...],
    matrix: Path | None,
    snr: float | None,
    output: Path,
    seed: int | None,
    scene: Path | None,
    overwrite: bool,
) -> None:
    """Mix sources through a matrix, or render a scene.

    Each SOURCE is an audio file, or a demo clip such as speech/male_italian. Sources are made mono, brought
    to the highest rate among them, and padded to the longest.

    A scene with a room also gives each source's image: image_1.wav and so on beside mix.wav, or else
    NAME_image_1.wav. Any SOURCE... are then played in that room, in place of the scene's own.
    """
    from ubss_core import files
    from ubss_core.files.audio import write_unscaled
    from ubss_core.scenes.sources import located

    if output.suffix.lower() != ".wav":
        raise click.UsageError("Name the output *.wav: only floating-point WAV keeps peaks above 1.")
    paths = [located(name) for name in source]
    settings = None
    if scene:
        from ubss_core.scenes.links import read_scene

        given = {name: value for name, value in (("snr_db", snr), ("seed", seed)) if value is not None}
        settings = read_scene(scene).changed(**given)
    prefix = "image_" if output.stem == "mix" else f"{output.stem}_image_"
    results = [escape(output.name), f"{escape(prefix)}[0-9].wav"]
    with files.new_folder(
        output.parent, results, overwrite=overwrite, inputs=[*paths, matrix, scene]
    ) as scratch:
        built = _built(paths, matrix, settings, snr, seed or 0)
        write_unscaled(scratch / output.name, built.mixtures, built.sample_rate)
        images = [] if built.images is None else list(built.images)
        for number, image in enumerate(images, 1):
            write_unscaled(scratch / f"{prefix}{number}.wav", image, built.sample_rate)
    (n_channels, n_samples), rate = built.mixtures.shape, built.sample_rate
    beside = f", and {prefix}N.wav beside it" if images else ""
    click.echo(f"Wrote {n_channels} channels, {n_samples / rate:.1f} s at {rate} Hz, to {output}{beside}.")


def _built(
    paths: list[Path], matrix: Path | None, settings: "Settings | None", snr: float | None, seed: int
) -> "Scene":
    from ubss_core import files
    from ubss_core.scenes.scene import Scene, mix

    if paths and matrix and not settings:
        mixing = files.read_matrix(matrix)
        sources, rate = files.read_sources(paths)
        return Scene(mix(sources, mixing, snr_db=snr, seed=seed), rate)
    if not settings or matrix or (paths and not settings.room):
        raise click.UsageError(
            "Give SOURCE... and --matrix, or --scene, or SOURCE... and a --scene with a room."
        )

    from ubss_core.scenes import runs

    with progress_bar("Mixing") as progress:
        if paths:
            return runs.in_room(*files.read_sources(paths), settings, progress)
        return runs.build_scene(settings, progress=progress)

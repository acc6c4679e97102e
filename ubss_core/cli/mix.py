"""`ubss mix`: sources and a matrix in, one multichannel file out."""

from pathlib import Path

import click

from ubss_core.cli.common import INPUT_FILE, OUTPUT_FILE, overwrite_option, scene_option, seed_option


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
    """
    from ubss_core import files
    from ubss_core.files.audio import write_unscaled
    from ubss_core.scenes.scene import mix
    from ubss_core.scenes.sources import located

    if output.suffix.lower() != ".wav":
        raise click.UsageError("Name the output *.wav: only floating-point WAV keeps peaks above 1.")
    paths = [located(name) for name in source]
    with files.new_file(output, overwrite=overwrite, inputs=[*paths, matrix, scene]) as scratch:
        if source and matrix and not scene:
            mixing = files.read_matrix(matrix)
            sources, rate = files.read_sources(paths)
            mixtures = mix(sources, mixing, snr_db=snr, seed=seed or 0)
        elif scene and not source and not matrix:
            from ubss_core.scenes import links, runs

            given = {name: value for name, value in (("snr_db", snr), ("seed", seed)) if value is not None}
            built = runs.build_scene(links.read_scene(scene).changed(**given))
            mixtures, rate = built.mixtures, built.sample_rate
        else:
            raise click.UsageError("Give either SOURCE... and --matrix, or --scene.")
        write_unscaled(scratch, mixtures, rate)
    click.echo(f"Wrote {len(mixtures)} channels, {mixtures.shape[1] / rate:.1f} s at {rate} Hz, to {output}.")

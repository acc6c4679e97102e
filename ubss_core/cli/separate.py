"""`ubss separate`: a recording in, one file a source out."""

import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from ubss_core.base.defaults import EPSILON
from ubss_core.cli.common import (
    INPUT_FILE,
    OUTPUT_FOLDER,
    overwrite_option,
    progress_bar,
    scene_option,
    seed_option,
    warn,
)
from ubss_core.methods import (
    BEST_MIXING_METHOD,
    BEST_ROOM_MIXING_METHOD,
    BEST_ROOM_SEPARATOR,
    BEST_SEPARATOR,
    MIXING_METHODS,
    SEPARATORS,
)

NOT_SEPARATED = 3  # the exit code; 1 is refused input, and 2 a mistyped command
KINDS = {"panned": "a pan-pot mix", "delayed": "spaced microphones", "full-rank": "microphones in a room"}
BLIND = [name for name, method in SEPARATORS.items() if not method.oracle]


@click.command("separate")
@click.argument("mix", nargs=-1, type=INPUT_FILE)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The folder for the results.")
@click.option("--sources", "n_sources", type=int, help="How many there are.  [default: count them]")
@click.option("--stems", is_flag=True, help="Also write each source with all the channels, and the residual.")
@click.option("--start", type=float, default=0.0, help="Skip this many seconds.")
@click.option("--seconds", type=float, help="Separate only this many.  [default: all]")
@click.option("--matrix", type=INPUT_FILE, help="A known mixing matrix, one row a channel.")
@click.option(
    "--method",
    type=click.Choice(BLIND, False),
    help=f"[default: {BEST_SEPARATOR['stft']}; for microphones, {BEST_ROOM_SEPARATOR}]",
)
@click.option(
    "--mixing-method",
    type=click.Choice(MIXING_METHODS, False),
    help=f"[default: {BEST_MIXING_METHOD}; for microphones, {BEST_ROOM_MIXING_METHOD}]",
)
@click.option("--domain", type=click.Choice(BEST_SEPARATOR, False), help="[default: stft]")
@click.option("--window-ms", type=float, help="The STFT window, for methods that take one.  [default: 32]")
@click.option("--epsilon", type=float, help=f"The single-source threshold of ssd.  [default: {EPSILON}]")
@click.option("--per-band", is_flag=True, default=None, help="Fit ggd-mmse in each frequency band.")
@seed_option
@scene_option
@overwrite_option
def command(
    mix: tuple[Path, ...],
    output: Path,
    stems: bool,
    start: float,
    seconds: float | None,
    matrix: Path | None,
    scene: Path | None,
    overwrite: bool,
    **given: Any,
) -> None:
    """Separate one multichannel file, or one file a channel.

    It sees whether this is a pan-pot mix or was recorded with microphones, and picks the methods to suit.
    It writes source_1.wav and so on, report.json, and a pan-pot mix's matrix.csv. With --scene, a matrix
    scene's settings apply where no option is given, and without MIX the scene's own mixture is separated.

    The exit code is 3 if the recording could not be separated; the files are still written.
    """
    from ubss_core import files, pipeline
    from ubss_core.files.audio import excerpt
    from ubss_core.files.results import RESULT_FILES, write_results

    if not mix and not scene:
        raise click.UsageError("Give a recording to separate, or --scene.")
    options = {name: value for name, value in given.items() if value is not None}
    with files.new_folder(output, RESULT_FILES, overwrite=overwrite, inputs=[*mix, matrix, scene]) as scratch:
        known: dict[str, Any] = {"mixing": files.read_matrix(matrix)} if matrix else {}
        if scene:
            mixtures, rate, options, known = _from_scene(scene, mix, options, known)
        else:
            mixtures, rate = files.read_recording(mix)
        mixtures = excerpt(mixtures, rate, start, seconds)
        if known.get("references") is not None:
            known["references"] = excerpt(known["references"], rate, start, seconds)
        began = perf_counter()
        with progress_bar("Separating") as progress:
            result = pipeline.separate(mixtures, rate, progress=progress, **options, **known)
        about = {"inputs": [path.name for path in mix], "start": start, "options": options}
        write_results(scratch, result, rate, stems=stems, **about, seconds=round(perf_counter() - began, 2))
    for warning in result.warnings:
        warn(warning)
    if not result.separated:
        click.echo(f"NOT SEPARATED: for the reason above, don't trust the files in {output}.")
        sys.exit(NOT_SEPARATED)
    sources = "1 source" if len(result.parts) == 1 else f"{len(result.parts)} sources"
    click.echo(
        f"Wrote {sources} to {output}, by {result.method}, taking this for {KINDS[result.spatial.kind]}."
    )


def _from_scene(
    path: Path, mix: tuple[Path, ...], options: dict[str, Any], known: dict[str, Any]
) -> tuple[Any, int, dict[str, Any], dict[str, Any]]:
    """The mixtures, their rate, and the keywords for `separate`: the plain ones, and the arrays."""
    from ubss_core import files
    from ubss_core.scenes import arguments, links, runs

    settings = links.read_scene(path)
    if settings.room:  # a scene's methods are for its matrix, so a room gives only the mixture
        if mix:
            raise click.UsageError("A room scene gives only a mixture. Leave out either MIX or --scene.")
        scene = runs.build_scene(settings.changed(seed=options.get("seed", settings.seed)))
        return scene.mixtures, scene.sample_rate, options, known
    count = {"n_sources": options.pop("n_sources")} if "n_sources" in options else {}
    settings = settings.changed(**options)
    if mix:
        mixtures, rate = files.read_recording(mix)
        known = known or ({"mixing": settings.matrix} if arguments.uses_true_matrix(settings) else {})
    else:
        scene = runs.build_scene(settings)
        mixtures, rate = scene.mixtures, scene.sample_rate
        # Initial values, like an oracle's references, follow the order of the scene's sources.
        if (
            settings.true_matrix
            or settings.beta_init
            or settings.variance_init
            or settings.method not in BLIND
        ):
            estimate = None if settings.true_matrix else runs.estimate_matrix(settings, scene)
            known = {"mixing": runs.working_matrix(scene, estimate), "references": scene.sources} | known
    return (
        mixtures,
        rate,
        (arguments.separator_arguments if known else arguments.blind_arguments)(settings) | count,
        known,
    )

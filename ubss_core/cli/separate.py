"""`ubss separate`: a recording in, one file a source out."""

import sys
from dataclasses import replace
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
from ubss_core.methods import BEST_MIXING_METHOD, BEST_SEPARATOR, MIXING_METHODS, SEPARATORS

NOT_SEPARATED = 3  # the exit code; 1 is refused input, and 2 a mistyped command
BLIND = [name for name, method in SEPARATORS.items() if not method.oracle]


@click.command("separate")
@click.argument("mix", nargs=-1, type=INPUT_FILE)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The folder for the results.")
@click.option("--sources", "n_sources", type=int, help="How many there are.  [default: count them]")
@click.option("--matrix", type=INPUT_FILE, help="A known mixing matrix, one row a channel.")
@click.option("--method", type=click.Choice(BLIND, False), help=f"[default: {BEST_SEPARATOR['stft']}]")
@click.option(
    "--mixing-method", type=click.Choice(MIXING_METHODS, False), help=f"[default: {BEST_MIXING_METHOD}]"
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
    matrix: Path | None,
    scene: Path | None,
    overwrite: bool,
    **given: Any,
) -> None:
    """Separate one multichannel file, or one file a channel.

    Writes source_1.wav and so on, matrix.csv and report.json. With --scene, the scene's settings apply
    where no option is given, and without MIX its own mixture is separated.

    The exit code is 3 if the recording could not be separated; the files are still written.
    """
    from ubss_core import files, pipeline
    from ubss_core.files.results import RESULT_FILES, write_results
    from ubss_core.mixing.fit import check_fit

    if not mix and not scene:
        raise click.UsageError("Give a recording to separate, or --scene.")
    options = {name: value for name, value in given.items() if value is not None}
    with files.new_folder(output, RESULT_FILES, overwrite=overwrite, inputs=[*mix, matrix, scene]) as scratch:
        known: dict[str, Any] = {"mixing": files.read_matrix(matrix)} if matrix else {}
        if scene:
            mixtures, rate, options, known = _from_scene(scene, mix, options, known)
        else:
            mixtures, rate = files.read_recording(mix)
        began = perf_counter()
        with progress_bar("Separating") as progress:
            result = pipeline.separate(mixtures, rate, progress=progress, **options, **known)
        if result.fit is None and options.get("domain") != "time":  # a given matrix may not fit either
            result = replace(result, fit=check_fit(mixtures, rate))
        estimator = None if "mixing" in known else options.get("mixing_method", BEST_MIXING_METHOD)
        about = {"mixing_method": estimator, "inputs": [path.name for path in mix], "options": options}
        write_results(scratch, result, rate, **about, seconds=round(perf_counter() - began, 2))
    for warning in result.warnings:
        warn(warning)
    count = len(result.sources)
    if result.fit and not result.fit.fits:
        click.echo(f"NOT SEPARATED: this is no instantaneous mixture, so don't trust the files in {output}.")
        sys.exit(NOT_SEPARATED)
    click.echo(f"Wrote {count} source{'s' * (count > 1)} to {output}, by {result.method}.")


def _from_scene(
    path: Path, mix: tuple[Path, ...], options: dict[str, Any], known: dict[str, Any]
) -> tuple[Any, int, dict[str, Any], dict[str, Any]]:
    """The mixtures, their rate, and the keywords for `separate`: the plain ones, and the arrays."""
    from ubss_core import files
    from ubss_core.scenes import arguments, links, runs

    count = {"n_sources": options.pop("n_sources")} if "n_sources" in options else {}
    settings = links.read_scene(path).changed(**options)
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

"""`ubss separate`: a recording in, one file a source out."""

import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from ubss_core.base.defaults import EPSILON
from ubss_core.base.errors import InputError
from ubss_core.cli.common import (
    INPUT_FILE,
    NOT_ALL_DONE,
    OUTPUT_FOLDER,
    overwrite_option,
    plugin_option,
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
    Method,
)

KINDS = {"panned": "a pan-pot mix", "delayed": "spaced microphones", "full-rank": "microphones in a room"}


class MethodChoice(click.Choice):
    """The blind methods that are in a table when it is asked, which is after the plug-ins have loaded."""

    case_sensitive = False

    def __init__(self, table: dict[str, Method]) -> None:
        self.table = table

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(name for name, method in self.table.items() if not method.oracle)


@click.command("separate")
@click.argument("mix", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="The folder for the results.")
@click.option("--sources", "n_sources", type=int, help="How many there are.  [default: count them]")
@click.option("--stems", is_flag=True, help="Also write each source with all the channels, and the residual.")
@click.option("--start", type=float, default=0.0, help="Skip this many seconds.")
@click.option("--seconds", type=float, help="Separate only this many.  [default: all]")
@click.option("--matrix", type=INPUT_FILE, help="A known mixing matrix, one row a channel.")
@click.option(
    "--method",
    type=MethodChoice(SEPARATORS),
    help=f"[default: {BEST_SEPARATOR['stft']}; for microphones, {BEST_ROOM_SEPARATOR}]",
)
@click.option(
    "--mixing-method",
    type=MethodChoice(MIXING_METHODS),
    help=f"[default: {BEST_MIXING_METHOD}; for microphones, {BEST_ROOM_MIXING_METHOD}]",
)
@click.option("--domain", type=click.Choice(BEST_SEPARATOR, False), help="[default: stft]")
@click.option("--window-ms", type=float, help="The STFT window, for methods that take one.  [default: 32]")
@click.option("--epsilon", type=float, help=f"The single-source threshold of ssd.  [default: {EPSILON}]")
@click.option("--per-band", is_flag=True, default=None, help="Fit ggd-mmse in each frequency band.")
@plugin_option
@seed_option
@scene_option
@overwrite_option
def command(mix: tuple[Path, ...], output: Path, overwrite: bool, **given: Any) -> None:
    """Separate a multichannel file, one mono file a channel, several recordings, or a folder of them.

    It sees whether this is a pan-pot mix or was recorded with microphones, and picks the methods to suit.
    It writes source_1.wav and so on, report.json, and a pan-pot mix's matrix.csv; with several recordings,
    into a folder for each. With --scene, the scene's settings apply where no option is given, and without
    MIX the scene's own mixture is separated.

    The exit code is 3 if a recording could not be separated; the files are still written.
    """
    from ubss_core.files.batches import batch_of

    if not mix and not given["scene"]:
        raise click.UsageError("Give a recording to separate, or --scene.")
    batch = batch_of(mix)
    if batch is None:
        done = [_separate(mix, output, overwrite, "", **given)]
    else:
        done = _separate_each(batch, output, overwrite, given)
    if not all(done):
        sys.exit(NOT_ALL_DONE)


def _separate_each(
    batch: dict[str, Path], output: Path, overwrite: bool, given: dict[str, Any]
) -> list[bool]:
    """One bad recording doesn't stop the rest."""
    from ubss_core.files.output import earlier_results
    from ubss_core.files.results import RESULT_FILES

    # At once, and not after an hour's work.
    earlier_results([output / name for name in batch], RESULT_FILES, overwrite, batch.values())
    done, refused = [], 0
    for number, (name, path) in enumerate(batch.items(), 1):
        label = f"[{number}/{len(batch)}] {path.name}: "
        try:
            done.append(_separate((path,), output / name, overwrite, label, **given))
        except InputError as error:
            click.secho(f"{label}not done. {error}", fg="red", err=True)
            done.append(False)
            refused += 1
    if refused == len(batch):
        raise InputError("No recording could be used, for the reasons above.")
    click.echo(f"Separated {sum(done)} of {len(batch)} recordings.")
    return done


def _separate(
    mix: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    label: str,
    *,
    stems: bool,
    start: float,
    seconds: float | None,
    matrix: Path | None,
    scene: Path | None,
    **given: Any,
) -> bool:
    """One recording. Returns whether it was separated."""
    from ubss_core import files, pipeline
    from ubss_core.files.audio import excerpt
    from ubss_core.files.results import AUDIBLE_DB, RESULT_FILES, write_results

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
        with progress_bar(f"{label}Separating") as progress:
            result = pipeline.separate(mixtures, rate, progress=progress, **options, **known)
        about = {"inputs": [path.name for path in mix], "start": start, "options": options}
        took = round(perf_counter() - began, 2)
        report = write_results(scratch, result, rate, stems=stems, **about, seconds=took)
    for warning in result.warnings:
        warn(label + warning)
    if not result.separated:
        click.echo(f"{label}NOT SEPARATED: for the reason above, don't trust the files in {output}.")
        return False
    sources = "1 source" if len(result.parts) == 1 else f"{len(result.parts)} sources"
    kind = "a wide mix" if result.fit and result.fit.kind == "wide" else KINDS[result.spatial.kind]
    click.echo(f"{label}Wrote {sources} to {output}, by {result.method}, taking this for {kind}.")
    if None not in report["expected_sdr"]:
        each = zip(report["sources"], report["expected_sdr"], strict=True)
        figures = ", ".join(f"{name} {sdr:z.0f} dB" for name, sdr in each)
        click.echo(f"{label}Expected SDR, judged without the truth: {figures}.")
    if report["residual_db"] > AUDIBLE_DB:
        click.echo(
            f"{label}residual.wav has what no source was given, such as noise: "
            f"{report['residual_db']:z.0f} dB against the sources."
        )
    return True


def _from_scene(
    path: Path, mix: tuple[Path, ...], options: dict[str, Any], known: dict[str, Any]
) -> tuple[Any, int, dict[str, Any], dict[str, Any]]:
    """The mixtures, their rate, and the keywords for `separate`: the plain ones, and the arrays."""
    from ubss_core import files
    from ubss_core.scenes import arguments, links, runs
    from ubss_core.scenes.suiting import with_method

    settings = links.read_scene(path)
    count = {"n_sources": options.pop("n_sources")} if "n_sources" in options else {}
    chosen = with_method(settings, options["method"]) if settings.room and "method" in options else {}
    settings = settings.changed(**chosen | options)
    if mix:
        mixtures, rate = files.read_recording(mix)
        if arguments.uses_true_matrix(settings) and not known:
            known = {"mixing": settings.room.direct_sound() if settings.room else settings.matrix}
    else:
        scene = runs.build_scene(settings)
        mixtures, rate = scene.mixtures, scene.sample_rate
        # Initial values, like an oracle's references, follow the order of the scene's sources.
        in_order = settings.beta_init or settings.variance_init or SEPARATORS[settings.method].oracle
        if arguments.uses_true_matrix(settings) or (in_order and arguments.needs_estimate(settings)):
            estimate = runs.estimate_matrix(settings, scene) if arguments.needs_estimate(settings) else None
            known = {"mixing": runs.working_matrix(scene, estimate), "references": scene.references} | known
    keywords = (arguments.separator_arguments if known else arguments.blind_arguments)(settings)
    return mixtures, rate, keywords | count, known

"""`ubss evaluate`: methods and other systems, scored over a folder of cases."""

import sys
from pathlib import Path
from typing import Any

import click

from ubss_core.base.errors import InputError
from ubss_core.cli.common import (
    NOT_ALL_DONE,
    OUTPUT_FOLDER,
    WithLists,
    jobs_option,
    plugin_option,
    progress_bar,
    seed_option,
    warn,
)


@click.command("evaluate", cls=WithLists, lists=("--method", "--outputs"))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME...",
    help='Separators. "default" is the one that suits each case.  [default: that, and any plug-in\'s]',
)
@click.option(
    "--outputs",
    multiple=True,
    metavar="[NAME=]FOLDER...",
    help="Other systems' results: in each FOLDER, a folder of audio files for each case.",
)
@click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="For the tables, report and outputs.")
@click.option("--mixing-method", metavar="NAME", help="The estimator, for all methods that take one.")
@click.option("--count-sources", is_flag=True, help="Don't tell the methods how many sources there are.")
@click.option("--true-matrix", is_flag=True, help="Give the methods each case's matrix.csv.")
@click.option("--window-ms", type=float, help="The STFT window, for methods that take one.  [default: 32]")
@click.option("--no-audio", is_flag=True, help="Keep only the scores: no outputs, and so no players.")
@click.option("--overwrite", is_flag=True, help="Start afresh, and don't resume.")
@plugin_option
@jobs_option
@seed_option
def command(
    folder: Path,
    methods: tuple[str, ...],
    outputs: tuple[str, ...],
    output: Path,
    no_audio: bool,
    **given: Any,
) -> None:
    """Score methods, or other systems' outputs, on a folder of cases.

    A case is a folder: mix.wav with image_1.wav and so on, or with source_1.wav and so on and matrix.csv.
    Other audio formats do too. It writes scores.csv, report.html, summary.md and summary.tex.

    Run it again to resume: only what is missing, or whose code or files have changed, is done. The exit code
    is 3 if some runs failed; the rest are still written.

    \b
    ubss evaluate cases --method default l1 mine --plugin mine.py -o results
    """
    from ubss_core.evaluation.evaluating import evaluate
    from ubss_core.evaluation.systems import DEFAULT
    from ubss_core.files.tables import as_text
    from ubss_core.methods import SEPARATORS

    if not methods and (own := [name for name, method in SEPARATORS.items() if method.file]):
        methods = (DEFAULT, *own)
    others = dict(map(_named_folder, outputs))
    if len(others) < len(outputs):
        raise InputError("Two folders of outputs have one name. Name them, as in --outputs theirs=FOLDER.")
    options = {name: value for name, value in given.items() if value is not None}
    with progress_bar("Evaluating", in_logs=True) as progress:
        result = evaluate(
            folder, methods, output, outputs=others, keep_audio=not no_audio, progress=progress, **options
        )
    click.echo(f"{as_text(result.summary_cells())}\n\n{result.caption}")
    for problem in result.problems:
        warn(problem)
    if resumed := result.runs["resumed"].sum():
        click.echo(f"{resumed} of {len(result.runs)} runs were already done.")
    click.echo(
        f"Wrote {output / 'report.html'}, and beside it scores.csv, runs.csv, summary.md and summary.tex."
    )
    if result.problems:
        sys.exit(NOT_ALL_DONE)


def _named_folder(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    return (Path(text).resolve().name, Path(text)) if not path or Path(text).is_dir() else (name, Path(path))

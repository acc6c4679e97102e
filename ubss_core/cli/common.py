"""What the subcommands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

import click

from ubss_core.base.progress import Progress, no_progress

NOT_ALL_DONE = 3  # the exit code when files are written but need a look; 1 is refused input, 2 a typing error
LOGGED_SECONDS = 10

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the results of an earlier run.")
scene_option = click.option("--scene", type=INPUT_FILE, help="A scene file saved from the app.")
seed_option = click.option("--seed", type=click.IntRange(0), help="The same seed gives the same result.")
jobs_option = click.option("--jobs", type=click.IntRange(1), help="Runs at once.  [default: one a core]")


def _load_plugins(ctx: click.Context, option: click.Parameter, files: tuple[Path, ...]) -> None:
    from ubss_core.plugins.installed import load_installed
    from ubss_core.plugins.loading import load_plugin

    load_installed()
    for file in files:
        load_plugin(file)


plugin_option = click.option(
    "--plugin",
    type=INPUT_FILE,
    multiple=True,
    metavar="FILE.py",
    callback=_load_plugins,
    is_eager=True,  # its methods must be known before --method is checked
    expose_value=False,
    help="Run this file, to offer the methods that it names. Once for each file.",
)


class WithLists(click.Command):
    """Lets each option in `lists` take several values, as in `--reference a b`, which click itself can't."""

    def __init__(self, *arguments: Any, lists: tuple[str, ...], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.lists = lists

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in self.lists and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


def warn(message: str) -> None:
    click.secho(f"Warning: {message}", fg="yellow", err=True)


@contextmanager
def progress_bar(label: str, in_logs: bool = False) -> Iterator[Progress]:
    """A `Progress` that draws a bar once the work has taken half a second.

    A log gets none, or with `in_logs`, for work that can take hours, a line now and then.
    """
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    if not sys.stderr.isatty():
        yield _logging(label) if in_logs else no_progress
        return
    with tqdm(desc=label, total=1000, bar_format=shape, delay=0.5, mininterval=0.25, leave=False) as bar:
        yield lambda done: bar.update(max(round(1000 * done) - bar.n, 0))


def _logging(label: str) -> Progress:
    last = monotonic()

    def log(done: float) -> None:
        nonlocal last
        if monotonic() > last + LOGGED_SECONDS:
            last = monotonic()
            click.echo(f"{label}: {done:.0%}", err=True)

    return log

"""What the subcommands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace the results of an earlier run.")
scene_option = click.option("--scene", type=INPUT_FILE, help="A scene file saved from the app.")
seed_option = click.option("--seed", type=click.IntRange(0), help="The same seed gives the same result.")


def warn(message: str) -> None:
    click.secho(f"Warning: {message}", fg="yellow", err=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    """A `Progress` that draws a bar once the work has taken half a second, unless into a log."""
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    hidden = not sys.stderr.isatty()
    with tqdm(
        desc=label, total=1000, bar_format=shape, delay=0.5, mininterval=0.25, leave=False, disable=hidden
    ) as bar:
        yield lambda done: bar.update(max(round(1000 * done) - bar.n, 0))

"""`ubss sweep`: vary one or two settings of a scene."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ubss_core.base.errors import InputError
from ubss_core.cli.common import (
    INPUT_FILE,
    OUTPUT_FILE,
    WithLists,
    jobs_option,
    overwrite_option,
    plugin_option,
    progress_bar,
    scene_option,
)

if TYPE_CHECKING:
    from ubss_core.scenes.settings import Settings


@click.command("sweep", cls=WithLists, lists=("--method", "--source"))
@click.option("--vary", multiple=True, required=True, metavar="NAME[=VALUES]", help="Once or twice.")
@click.option("--method", "methods", multiple=True, metavar="NAME...", help="[default: the scene's]")
@click.option("--mixing-method", metavar="NAME", help="The estimator.  [default: the scene's]")
@click.option("--source", "sources", multiple=True, metavar="FILE...", help="Your own, or demo clips.")
@click.option("--matrix", type=INPUT_FILE, help="Mix the sources through this matrix.")
@click.option("--room", metavar="NAME", help="Or in a room: spaced, phone, laptop, array, crossed or sisec.")
@click.option("--start", type=float, help="Skip this many seconds of your files.")
@click.option("--seconds", type=float, help="Use this many, up to 30.  [default: 8]")
@click.option("--seeds", default=3, type=click.IntRange(1), help="Runs of each point.")
@click.option("--shuffle", is_flag=True, help="Later seeds also deal the columns to the sources afresh.")
@scene_option
@click.option("-o", "--output", required=True, type=OUTPUT_FILE, help="A CSV file with one row a run.")
@plugin_option
@jobs_option
@overwrite_option
def command(
    vary: tuple[str, ...],
    sources: tuple[str, ...],
    matrix: Path | None,
    room: str | None,
    start: float | None,
    seconds: float | None,
    scene: Path | None,
    output: Path,
    overwrite: bool,
    **given: Any,
) -> None:
    """Score methods while one or two settings vary.

    NAME is epsilon, loudest, window_ms, snr_db, n_sources, angle, beta_init, variance_init or n_iter; a
    room's reverberation, spacing or distance; or mixing_method, whose values are estimators.
    VALUES is a list, 0,10,20, or a range, first:last:count; leave it out for a useful range.
    Without --scene, the scene is four voices in three channels, or three before two microphones.

    \b
    ubss sweep --vary snr_db=0:40:5 --method l1 --method mask -o noise.csv
    """
    from ubss_core.experiments.sweeping import sweep
    from ubss_core.experiments.sweeps import with_a_room_for
    from ubss_core.files import new_file
    from ubss_core.files.tables import as_csv
    from ubss_core.plots.sweeps import MEASURES
    from ubss_core.scenes.axes import parse_values, written
    from ubss_core.scenes.links import read_scene
    from ubss_core.scenes.settings import Settings

    axes = {name: parse_values(name, text) for name, _, text in (entry.partition("=") for entry in vary)}
    if len(axes) < len(vary):
        raise InputError("A setting is named twice. Give all its values after one --vary.", "vary")
    settings = read_scene(scene) if scene else with_a_room_for(axes, Settings())
    excerpt = {name: value for name, value in (("start", start), ("seconds", seconds)) if value is not None}
    settings = _mixed(settings.changed(**excerpt), len(sources), matrix, room)
    inputs = [scene, matrix, *map(Path, sources)]
    with new_file(output, overwrite=overwrite, inputs=inputs) as path, progress_bar("Sweeping") as progress:
        table = sweep(axes, settings, sources=sources or None, progress=progress, **given)
        failures = table["error"][table["error"] != ""]
        if len(failures) == len(table):
            raise InputError(f"Every run failed. {failures.iloc[0]}")
        path.write_text(as_csv(table), "utf-8")
    score = next(name for name in MEASURES if name in table)
    means = table.groupby([*axes, "method"], sort=False)[score].mean().unstack("method").rename(index=written)
    click.echo(f"Mean {'image SDR' if settings.room else 'SIR'} in dB")
    click.echo(means.to_string(float_format="{:.1f}".format, na_rep="failed"))
    for message, count in failures.value_counts().items():
        click.echo(f"{count} of {len(table)} runs failed: {message}", err=True)
    click.echo(f"Wrote {output}.")


def _mixed(settings: "Settings", n_sources: int, matrix: Path | None, room: str | None) -> "Settings":
    """With the matrix or the room that was asked for. `n_sources` is 0 if the scene keeps its own."""
    from ubss_core.base import limits
    from ubss_core.files import read_matrix
    from ubss_core.scenes.layouts import LAYOUTS
    from ubss_core.scenes.resizing import with_source_count
    from ubss_core.spatial.panned import as_matrix

    if matrix and room:
        raise click.UsageError("Give either --matrix or --room.")
    if matrix:
        mixing = as_matrix(read_matrix(matrix), n_sources=n_sources or None)
        sources = with_source_count(settings, mixing.shape[1])["sources"]
        return settings.changed(sources=sources, matrix=mixing, room=None)
    if not room:
        return settings
    if room not in LAYOUTS:
        raise InputError(f"There is no room {room!r}. Choose from {', '.join(LAYOUTS)}.", "room")
    limits.check_source_count(count := n_sources or len(settings.sources))
    return settings.changed(
        sources=with_source_count(settings, count)["sources"], room=LAYOUTS[room].room(count)
    )

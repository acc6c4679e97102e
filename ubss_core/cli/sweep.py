"""`ubss sweep`: vary one or two settings of a scene."""

from pathlib import Path

import click

from ubss_core.base.errors import InputError
from ubss_core.cli.common import OUTPUT_FILE, jobs_option, overwrite_option, progress_bar, scene_option


@click.command("sweep")
@click.option("--vary", multiple=True, required=True, metavar="NAME[=VALUES]", help="Once or twice.")
@click.option("--method", "methods", multiple=True, help="Once for each separator.  [default: the scene's]")
@click.option("--seeds", default=3, type=click.IntRange(1), help="Runs of each point.")
@click.option("--shuffle", is_flag=True, help="Later seeds also deal the columns to the sources afresh.")
@scene_option
@click.option("-o", "--output", required=True, type=OUTPUT_FILE, help="A CSV file with one row a run.")
@jobs_option
@overwrite_option
def command(
    vary: tuple[str, ...],
    methods: tuple[str, ...],
    seeds: int,
    shuffle: bool,
    scene: Path | None,
    output: Path,
    jobs: int | None,
    overwrite: bool,
) -> None:
    """Score methods while one or two settings vary.

    NAME is epsilon, loudest, window_ms, snr_db, n_sources, angle, beta_init, variance_init or n_iter.
    VALUES is a list, 0,10,20, or a range, first:last:count; leave it out for a useful range.
    Without --scene, the scene is four voices in three channels.

    \b
    ubss sweep --vary snr_db=0:40:5 --method l1 --method mask -o noise.csv
    """
    from ubss_core.experiments.axes import parse_values
    from ubss_core.experiments.sweeps import sweep
    from ubss_core.files import new_file
    from ubss_core.plots.spread import summarise
    from ubss_core.scenes.links import read_scene

    axes = {name: parse_values(name, text) for name, _, text in (entry.partition("=") for entry in vary)}
    if len(axes) < len(vary):
        raise InputError("A setting is named twice. Give all its values after one --vary.", "vary")
    settings = read_scene(scene) if scene else None
    with new_file(output, overwrite=overwrite, inputs=[scene]) as path, progress_bar("Sweeping") as progress:
        table = sweep(
            axes, settings, methods=methods, seeds=seeds, shuffle=shuffle, jobs=jobs, progress=progress
        )
        failures = table["error"][table["error"] != ""]
        if len(failures) == len(table):
            raise InputError(f"Every run failed. {failures.iloc[0]}")
        table.to_csv(path, index=False)
    means = summarise(table, [*axes, "method"], "sir_db").pivot(
        index=list(axes), columns="method", values="mean"
    )
    means = means.rename(index="{:g}".format)
    click.echo("Mean SIR in dB\n" + means.to_string(float_format="{:.1f}".format, na_rep="failed"))
    for message, count in failures.value_counts().items():
        click.echo(f"{count} of {len(table)} runs failed: {message}", err=True)
    click.echo(f"Wrote {output}.")

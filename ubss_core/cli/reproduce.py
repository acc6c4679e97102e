"""`ubss reproduce`: the experiments of both papers."""

from pathlib import Path

import click

from ubss_core.cli.common import OUTPUT_FOLDER, jobs_option, overwrite_option, progress_bar, seed_option


@click.command("reproduce")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--quick", is_flag=True, help="A few trials of each: seconds instead of minutes.")
@click.option("-o", "--output", required=True, type=OUTPUT_FOLDER, help="For report.html and each NAME.csv.")
@jobs_option
@seed_option
@overwrite_option
def command(
    names: tuple[str, ...], quick: bool, output: Path, jobs: int | None, seed: int | None, overwrite: bool
) -> None:
    """Rerun the papers' experiments and judge their claims.

    \b
    Without a NAME, all of them run:
      2009-fig5  2009-fig6   2009-table1  2009-fig8
      2009-fig9  2009-fig10  2009-fig11   2009-fig12
      2006-fig2  2006-table2  2006-fig3
    """
    from ubss_core.experiments.papers import chosen, reproduce
    from ubss_core.experiments.report import report_files
    from ubss_core.files import new_folder

    files = ["report.html", *(f"{experiment.name}.csv" for experiment in chosen(names))]
    with new_folder(output, files, overwrite=overwrite) as folder, progress_bar("Reproducing") as progress:
        results = reproduce(*names, quick=quick, seed=seed or 0, jobs=jobs, progress=progress)
        for name, text in report_files(list(results.values())).items():
            (folder / name).write_text(text, encoding="utf-8")
    for name, result in results.items():
        click.echo(f"{name}: {result.experiment.title}")
        for number, claim in enumerate(result.claims):
            click.echo(f"  {claim.verdict:<15}{claim.paper}\n  {'':<15}Ours: {claim.ours}")
            if result.full_claims:
                full = result.full_claims[number]
                click.echo(f"  {'':<15}In the full run, {full.verdict}: {full.ours}")
    click.echo(f"Wrote {output / 'report.html'} and a CSV for each experiment.")

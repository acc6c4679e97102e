"""Records the verdicts that quick forms show beside their own.

ubss reproduce -o results
python -m tools.record_verdicts results
"""

from pathlib import Path

import click
import pandas as pd

from ubss_core.experiments import full_run
from ubss_core.experiments.papers import EXPERIMENTS


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    claims = {}
    for name, experiment in EXPERIMENTS.items():
        path = folder / f"{name}.csv"
        table = pd.read_csv(path) if path.is_file() else None
        if table is None or table["trial"].nunique() < experiment.trials:
            raise click.ClickException(f"{folder} has no full run of {name}. Run it without --quick.")
        claims[name] = experiment.judge(table)
    full_run.record_claims(claims)
    click.echo(f"Wrote {full_run.FILE}.")


if __name__ == "__main__":
    main()

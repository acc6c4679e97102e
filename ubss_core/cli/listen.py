"""`ubss listen`: a listening test of an evaluation's outputs."""

from pathlib import Path
from typing import Any

import click

from ubss_core.cli.app import data_dir_option
from ubss_core.cli.common import WithLists, progress_bar


@click.command("listen", cls=WithLists, lists=("--method", "--case"))
@click.argument("evaluation", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--title", default="Which sounds best?", help="Listeners see it.")
@click.option(
    "--kind",
    type=click.Choice(["quality", "interference", "abx"], False),
    default="quality",
    help="The first two are MUSHRA.",
)
@click.option(
    "--method", "methods", multiple=True, metavar="NAME...", help="[default: all but the yardsticks]"
)
@click.option("--case", "cases", multiple=True, metavar="NAME...", help="[default: all]")
@click.option("--excerpts", "n_excerpts", type=int, help="Each is one source of a case.  [default: up to 12]")
@click.option("--start", default=0.0, help="Skip this many seconds of each.")
@click.option("--seconds", default=10.0, help="The most that an excerpt lasts.")
@click.option("--repeats", default=10, help="ABX: the trials on each pair.")
@click.option("--each-other", is_flag=True, help="ABX: the systems meet each other, and not the reference.")
@data_dir_option
def command(evaluation: Path, each_other: bool, data_dir: Path | None, **given: Any) -> None:
    """Make a MUSHRA or ABX test from the output folder of `ubss evaluate`.

    It prints the test's code. `ubss app --share` then serves the test, and `ubss ratings CODE --statistics`
    gives its results.
    """
    from ubss_core.listening.scripting import make_test_from_evaluation
    from ubss_core.listening.store import Store

    with progress_bar("Making the stimuli") as progress:
        code = make_test_from_evaluation(
            evaluation, against_reference=not each_other, data_dir=data_dir, progress=progress, **given
        )
    design = Store(data_dir).test(code).design
    about = [f"Made {design.n_trials} trials on {', '.join(excerpt.name for excerpt in design.excerpts)}."]
    where = f' --data-dir "{data_dir}"' if data_dir else ""
    about += [*design.notes, f"Run `ubss app --share{where}`, and open Listening test, Invite. The code:"]
    click.echo("\n".join(about), err=True)
    click.echo(code)

"""Times ubss through the library, the command line and the pages, and prints Markdown tables."""

import click

from tools.benchmark import classroom, grid, responsiveness, rooms, scoring, yardstick
from tools.tables import print_table

PARTS = ("yardstick", "rooms", "scoring", "evaluation", "grid", "app", "classroom")


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--case", "cases", multiple=True, default=grid.DEFAULT_CASES, help="Channels x sources, seconds, Hz."
)
@click.option("--all-cases", is_flag=True, help="Every shape, length and rate. It takes hours.")
@click.option(
    "--interface", "interfaces", multiple=True, type=click.Choice(grid.INTERFACES), default=grid.INTERFACES
)
@click.option(
    "--method", "methods", multiple=True, type=click.Choice([*yardstick.BLIND, *yardstick.ESTIMATORS])
)
@click.option("--minutes", default=5.0, help="How long the classroom runs.")
def main(
    parts: tuple[str, ...],
    cases: tuple[str, ...],
    all_cases: bool,
    interfaces: tuple[str, ...],
    methods: tuple[str, ...],
    minutes: float,
) -> None:
    """Run these PARTS, or all of them."""
    names = methods or (*yardstick.BLIND, *yardstick.ESTIMATORS)
    tables = {
        "yardstick": ("Beside linprog", yardstick.rows(names)),
        "rooms": ("Beside ssspy", rooms.rows()),
        "scoring": ("Beside mir_eval", scoring.criteria()),
        "evaluation": ("ubss evaluate", scoring.evaluation()),
        "grid": ("Seconds and peak MB", grid.rows(grid.ALL_CASES if all_cases else cases, names, interfaces)),
        "app": ("The app on the default scene", responsiveness.one_visitor()),
        "classroom": ("Thirty visitors", classroom.rows(minutes)),
    }
    for part in parts or PARTS:
        print_table(*tables[part])


if __name__ == "__main__":
    main()

"""Times ubss through the library, the command line and the pages, and prints Markdown tables."""

from time import perf_counter

import click

from tools.benchmark import classroom, grid, responsiveness, scoring
from tools.tables import print_table
from ubss_core.methods import MIXING_METHODS, SEPARATORS

PARTS = ("pan-pot", "estimators", "rooms", "interfaces", "long", "scoring", "evaluation", "app", "classroom")


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice([*SEPARATORS | MIXING_METHODS]),
    help="Only these.",
)
@click.option("--minutes", default=5.0, help="How long the classroom runs.")
def main(parts: tuple[str, ...], methods: tuple[str, ...], minutes: float) -> None:
    """Run these PARTS, or all of them."""

    def wanted(name: str) -> bool:
        return not methods or name in methods

    tables = {
        "pan-pot": ("Times faster than linprog", grid.beside_linprog(wanted)),
        "estimators": ("Seconds to estimate the matrix", grid.estimators(wanted)),
        "rooms": ("Seconds for rooms", grid.beside_room_peers(wanted)),
        "interfaces": ("Seconds through each interface", grid.through_interfaces(wanted)),
        "long": ("Five minutes, through the command", grid.five_minutes(wanted)),
        "scoring": ("Beside mir_eval", scoring.criteria()),
        "evaluation": ("ubss evaluate", scoring.evaluation()),
        "app": ("The app on the default scene", responsiveness.one_visitor()),
        "classroom": ("Thirty visitors", classroom.rows(minutes)),
    }
    began = perf_counter()
    for part in parts or PARTS:
        print_table(*tables[part])
    print(f"\nAll this took {(perf_counter() - began) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()

"""`ubss ratings`: the listening tests on this computer, and their answers as CSV."""

from pathlib import Path

import click

from ubss_core.base.errors import InputError
from ubss_core.cli.app import data_dir_option
from ubss_core.cli.common import OUTPUT_FILE


@click.command("ratings")
@click.argument("code", required=False)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write a file, not the screen.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@click.option("--statistics", is_flag=True, help="The Results page's tables, in place of the answers.")
@click.option("--json", "as_json", is_flag=True, help="Those statistics as JSON.")
@click.option("--excerpt", metavar="NAME", help="Statistics of one excerpt of a MUSHRA test.")
@click.option("--no-screening", is_flag=True, help="Statistics with the listeners who fail post-screening.")
@data_dir_option
def command(
    code: str | None,
    output: Path | None,
    overwrite: bool,
    statistics: bool,
    as_json: bool,
    excerpt: str | None,
    no_screening: bool,
    data_dir: Path | None,
) -> None:
    """List listening tests, or export one's ratings or statistics.

    With a test's CODE, the answers are written as CSV with webMUSHRA's columns.
    """
    from ubss_core.listening.export import ratings_csv
    from ubss_core.listening.protocol import finishers
    from ubss_core.listening.store import Store

    store = Store(data_dir)
    statistics = statistics or as_json or no_screening or excerpt is not None
    nothing = f"There are no listening tests in {store.path.parent}."
    if not store.path.is_file():  # opening it would make an empty one
        if data_dir or code or output:
            raise InputError(f"{nothing} Give --data-dir the folder that `ubss app` was given.")
        click.echo(nothing)
        return
    if code is None:
        if output or statistics:
            raise click.UsageError("Give the code of the test to export. `ubss ratings` lists them.")
        line = "{:10}{:14}{:8}{:>6}{:>10}  {:18}{}".format
        tests = store.tests()
        heading = line("CODE", "KIND", "STATE", "JOINED", "FINISHED", "CREATED (UTC)", "TITLE")
        click.echo(heading if tests else nothing)
        for test in tests:
            design, state = test.design, "open" if test.open else "closed"
            done = len(finishers(design, store.responses(test.code)))
            click.echo(
                line(test.code, design.kind, state, test.n_joined, done, test.created[:16], design.title)
            )
        return
    code = code.strip().lower()
    responses = store.responses(code)
    if statistics:
        from ubss_core.listening.findings import results

        found = results(code, excerpt=excerpt, screening=not no_screening, data_dir=data_dir)
        content = f"{found.as_json() if as_json else found}\n".encode()
    else:
        content = ratings_csv(store.test(code), responses).encode()
    if output:
        from ubss_core.files import new_file

        with new_file(output, overwrite=overwrite, inputs=[store.path]) as scratch:
            scratch.write_bytes(content)
    else:
        click.echo(content, nl=False)
    if not responses and not statistics:
        click.echo("This test has no responses yet, so the CSV has only its heading.", err=True)

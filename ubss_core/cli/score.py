"""`ubss score`: estimates against the true sources."""

import json
import math

import click

from ubss_core.cli.common import progress_bar

LISTS = ("--reference", "--estimate")


class WithLists(click.Command):
    """Lets one option take several files, as in `--reference a.wav b.wav`, which click itself can't."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in LISTS and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


@click.command("score", cls=WithLists)
@click.option(
    "--reference", multiple=True, required=True, metavar="FILE...", help="True sources or demo clips."
)
@click.option("--estimate", multiple=True, required=True, metavar="FILE...", help="Estimates, in any order.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def command(reference: tuple[str, ...], estimate: tuple[str, ...], as_json: bool) -> None:
    """Score estimates in dB, after matching their order, sign and scale to the references."""
    import numpy as np

    from ubss_core import files, metrics
    from ubss_core.base.errors import InputError
    from ubss_core.scenes.sources import located

    truth, rate = files.read_sources([located(name) for name in reference])
    found, found_rate = files.read_sources(estimate)
    if rate != found_rate:
        raise InputError(
            f"The references are at {rate} Hz and the estimates at {found_rate} Hz. Resample one."
        )
    scores = metrics.score(truth, found)
    with progress_bar("Scoring") as progress:
        bss = metrics.bss_eval(truth, found, progress)
    columns = {"sir_eq28": scores.source_sir, "sdr": bss.sdr, "sir": bss.sir, "sar": bss.sar}
    rows = [
        {"reference": name, "estimate": estimate[match] if match >= 0 else None}
        | {key: None if math.isnan(values[i]) else round(values[i], 2) for key, values in columns.items()}
        for i, (name, match) in enumerate(zip(reference, scores.order, strict=True))
    ]
    if as_json:
        click.echo(json.dumps({"sir_eq28": round(scores.sir, 2), "sources": rows}, indent=2))
        return
    click.echo(f"{'Eq. 28':>7}{'SDR':>7}{'SIR':>7}{'SAR':>7}  Reference <- estimate")
    for row, audible in zip(rows, map(np.any, truth), strict=True):
        figures = "".join(f"{'-':>7}" if row[key] is None else f"{row[key]:7.2f}" for key in columns)
        match = f"<- {row['estimate'] or 'no estimate left'}" if audible else "is silent, so it has no score"
        click.echo(f"{figures}  {row['reference']} {match}")
    click.echo(f"SIR over all sources (eq. 28): {scores.sir:.2f} dB")

"""`ubss score`: estimates against the true sources."""

import json
import math
from typing import Any
from warnings import catch_warnings

import click

from ubss_core.base.errors import InputError
from ubss_core.cli.common import WithLists, progress_bar, warn


@click.command("score", cls=WithLists, lists=("--reference", "--estimate"))
@click.option(
    "--reference", multiple=True, required=True, metavar="FILE...", help="True sources or demo clips."
)
@click.option("--estimate", multiple=True, required=True, metavar="FILE...", help="Estimates, in any order.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def command(reference: tuple[str, ...], estimate: tuple[str, ...], as_json: bool) -> None:
    """Score estimates in dB, after matching their order, sign and scale to the references.

    Give one file a source, or one file that holds a source in each channel.
    """
    import numpy as np

    from ubss_core import metrics

    (references, truth, rate), (estimates, found, found_rate) = _read(reference), _read(estimate)
    truth, found = _on_one_clock(truth, rate, found, found_rate)
    with progress_bar("Scoring") as progress, catch_warnings(action="ignore", category=metrics.DelayWarning):
        bss = metrics.bss_eval(truth, found, progress)
    scores = metrics.score(truth, found, order=bss.order)
    for warning in bss.warnings:
        warn(warning)
    if bss.delays.any() and not bss.warnings:
        delays = ", ".join(map(str, bss.delays))
        warn(f"The estimates are delayed by {delays} samples. Eq. 28 counts that as error; the others don't.")
    columns = {"sir_eq28": scores.source_sir, "sdr": bss.sdr, "sir": bss.sir, "sar": bss.sar}
    rows = [
        {"reference": name, "estimate": estimates[match] if match >= 0 else None}
        | {key: None if math.isnan(values[i]) else round(values[i], 2) for key, values in columns.items()}
        | {"delay": int(bss.delays[i])}
        for i, (name, match) in enumerate(zip(references, scores.order, strict=True))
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


def _read(names: tuple[str, ...]) -> tuple[list[str], Any, int]:
    """A name for each source, the sources (M, n), and their rate."""
    from ubss_core import files
    from ubss_core.files.audio import channel_counts
    from ubss_core.scenes.sources import located
    from ubss_core.signals.channels import Channels

    paths = [located(name) for name in names]
    counts = channel_counts(paths)
    if len(paths) == 1 and counts[0] > 1:
        samples, rate = files.read_audio(paths[0])
        if samples.any() and len(Channels.of(samples).kept) > 1:  # not just one sound, panned
            return [f"{names[0]}, channel {i + 1}" for i in range(len(samples))], samples, rate
    for name, count in zip(names, counts, strict=True):
        if count > 1:
            warn(f"{name} is scored as one source: the mean of its {count} channels.")
    return list(names), *files.read_sources(paths)


def _on_one_clock(truth: Any, rate: int, found: Any, found_rate: int) -> tuple[Any, Any]:
    """Both at the higher rate, as `ubss mix` does, and without any padding that a codec left on one."""
    from ubss_core.files.audio import resampled
    from ubss_core.files.decoding import LOSSY_SLACK_SECONDS

    seconds, found_seconds = truth.shape[1] / rate, found.shape[1] / found_rate
    if abs(seconds - found_seconds) > LOSSY_SLACK_SECONDS:
        raise InputError(
            f"The references last {seconds:.2f} s and the estimates {found_seconds:.2f} s. "
            "Cut them to one length."
        )
    higher = max(rate, found_rate)
    truth, found = resampled(truth, rate, higher), resampled(found, found_rate, higher)
    length = min(truth.shape[1], found.shape[1])
    return truth[:, :length], found[:, :length]

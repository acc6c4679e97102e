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

    Give one file a source, or one file that holds a source in each channel. Multichannel references and
    estimates are source images, and get SiSEC's criteria: SDR, ISR, SIR and SAR, with no rescaling.
    """
    import numpy as np

    from ubss_core import metrics

    if _are_images(reference, estimate):
        _score_images(reference, estimate, as_json)
        return
    (references, truth, rate), (estimates, found, found_rate) = _read(reference), _read(estimate)
    truth, found = _on_one_clock(["the references", "the estimates"], [(truth, rate), (found, found_rate)])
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
        | {key: _rounded(values[i]) for key, values in columns.items()}
        | {"delay": int(bss.delays[i])}
        for i, (name, match) in enumerate(zip(references, scores.order, strict=True))
    ]
    if as_json:
        click.echo(json.dumps({"sir_eq28": round(scores.sir, 2), "sources": rows}, indent=2))
        return
    _print(rows, {"sir_eq28": "Eq. 28", "sdr": "SDR", "sir": "SIR", "sar": "SAR"}, list(map(np.any, truth)))
    click.echo(f"SIR over all sources (eq. 28): {scores.sir:.2f} dB")


def _are_images(references: tuple[str, ...], estimates: tuple[str, ...]) -> bool:
    """One multichannel file on a side is no image: it holds a source in each channel."""
    from ubss_core.files.audio import channel_counts
    from ubss_core.scenes.sources import located

    true_counts, counts = (set(channel_counts(list(map(located, side)))) for side in (references, estimates))
    if 1 in (len(references), len(estimates)) or len(true_counts) > 1 or true_counts == {1}:
        return False
    if counts != true_counts:
        warn("For the image criteria, give estimates with the references' channels, as --stems writes.")
    return counts == true_counts


def _score_images(references: tuple[str, ...], estimates: tuple[str, ...], as_json: bool) -> None:
    import numpy as np

    from ubss_core import files
    from ubss_core.base import limits
    from ubss_core.files.audio import header_of
    from ubss_core.image_criteria import CRITERIA, image_scores

    for side in references, estimates:
        limits.check_source_count(len(side))
    n_values = sum(header_of(name).stated_values for name in (*references, *estimates))
    limits.check_memory(n_values * np.float32().nbytes, "These images")
    sounds = [files.read_audio(name) for name in (*references, *estimates)]
    images = _on_one_clock([*references, *estimates], sounds)
    with progress_bar("Scoring") as progress:
        scores = image_scores(images[: len(references)], images[len(references) :], progress)
    rows = [
        {"reference": name, "estimate": estimates[match] if match >= 0 else None}
        | {key: _rounded(getattr(scores, key)[i]) for key in CRITERIA}
        for i, (name, match) in enumerate(zip(references, scores.order, strict=True))
    ]
    mean = float(np.nanmean(scores.sdr))
    if as_json:
        click.echo(json.dumps({"mean_sdr": round(mean, 2), "sources": rows}, indent=2))
        return
    _print(rows, {key: key.upper() for key in CRITERIA}, list(~np.isnan(scores.sdr)))
    click.echo(f"Mean image SDR: {mean:.2f} dB")


def _rounded(decibels: float) -> float | None:
    return None if math.isnan(decibels) else round(decibels, 2)


def _print(rows: list[dict[str, Any]], heads: dict[str, str], audible: list[bool]) -> None:
    click.echo("".join(f"{head:>7}" for head in heads.values()) + "  Reference <- estimate")
    for row, is_audible in zip(rows, audible, strict=True):
        figures = "".join(f"{'-':>7}" if row[key] is None else f"{row[key]:7.2f}" for key in heads)
        match = (
            f"<- {row['estimate'] or 'no estimate left'}" if is_audible else "is silent, so it has no score"
        )
        click.echo(f"{figures}  {row['reference']} {match}")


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


def _on_one_clock(names: list[str], sounds: list[tuple[Any, int]]) -> list[Any]:
    """All at the highest rate, as `ubss mix` does, and without any padding that a codec left on one."""
    from ubss_core.files.audio import resampled
    from ubss_core.files.decoding import LOSSY_SLACK_SECONDS

    seconds = [samples.shape[1] / rate for samples, rate in sounds]
    for name, length in zip(names, seconds, strict=True):
        if abs(length - seconds[0]) > LOSSY_SLACK_SECONDS:
            raise InputError(
                f"There are {seconds[0]:.2f} s of {names[0]} and {length:.2f} s of {name}. "
                "Cut them to one length."
            )
    highest = max(rate for _, rate in sounds)
    signals = [resampled(samples, rate, highest) for samples, rate in sounds]
    return [signal[:, : min(other.shape[1] for other in signals)] for signal in signals]

"""A result as Jupyter shows it: players, spectrograms, scores and warnings."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_RATE
from ubss_core.files.results import AUDIBLE_DB, residual_decibels
from ubss_core.image_criteria import CRITERIA, image_scores
from ubss_core.plots.colours import COLOURS, NEUTRAL
from ubss_core.plots.players import audio_html, playable, spectrograms_html
from ubss_core.separation import Separation

MAX_SECONDS = 30
MAX_SAMPLES = 1 << 21  # over all players: a notebook stores them, at about 3 bytes for each stereo pair
CELL = "padding:.15rem .6rem;vertical-align:middle;white-space:nowrap"


@dataclass(frozen=True)
class Display:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def show(result: Separation, references: Any = None) -> Display:
    """What a result shows of itself, with scores against true sources (M, n) or images (M, m, n)."""
    columns, notes, summary = _scores(result, result.references if references is None else references)
    expected = ""
    if not np.isnan(result.expected_sdr).all():
        columns = {"Expected SDR": result.expected_sdr} | columns
        expected = " The expected SDR is judged without the truth."
    count, (n_channels, n_samples) = len(result.parts), result.residual.shape
    rate = result.sample_rate or PAPER_RATE
    shown = min(n_samples, MAX_SECONDS * rate, MAX_SAMPLES // (count + 1))
    images = [result.parts.image(source)[:, :shown].copy() for source in range(count)]
    residual = result.residual[:, :shown]
    sounds = [residual + np.sum(images, axis=0), *images]
    labels = [("Recording", NEUTRAL), *((f"Source {i + 1}{notes[i]}", COLOURS[i]) for i in range(count))]
    if residual_decibels(result) > AUDIBLE_DB:
        sounds.append(residual)
        labels.append(("Residual", NEUTRAL))

    sounds, rows = playable(sounds), []
    pictures = spectrograms_html(sounds, rate)
    for source, (label, colour) in enumerate(labels, -1):
        cells = [f'<span style="color:{colour}">■</span> {label}']
        cells += [_number(values[source]) if 0 <= source < count else "" for values in columns.values()]
        cells += [audio_html(sounds[source + 1], rate, label) if result.sample_rate else ""]
        rows.append(_row("td", [*cells, pictures[source + 1]]))

    extent = f"{n_samples / rate:.1f} s at {rate} Hz" if result.sample_rate else f"{n_samples} samples"
    excerpt = f" Only the first {shown / rate:.1f} s are here." if shown < n_samples else ""
    warnings = "".join(
        f'<p style="border-left:4px solid #e69f00;padding-left:.6rem"><b>Warning.</b> {escape(text)}</p>'
        for text in result.warnings
    )
    return Display(
        f"<div><p><b>{count} source{'s' * (count > 1)} by <code>{escape(result.method)}</code></b>, from "
        f"{n_channels} channels, {extent}. {summary}</p>{warnings}"
        f"<table>{_row('th', ['', *columns, '', ''])}{''.join(rows)}</table>"
        f"<p><small>{'Scores are in dB.' if columns else ''}{expected} All players share one gain, and all "
        f"pictures one scale.{excerpt}</small></p></div>"
    )


def _scores(result: Separation, references: Any) -> tuple[dict[str, Array], list[str], str]:
    """Columns of scores (K,) in the estimates' order, whose estimate each one is, and a sentence."""
    count = len(result.parts)
    if references is None:
        return {}, [""] * count, ""
    if np.ndim(references[0]) == 2:
        scores = image_scores(references, result.images)
        order, by_reference = scores.order, {name.upper(): getattr(scores, name) for name in CRITERIA}
        summary = f"Mean image SDR: <b>{np.nanmean(scores.sdr):.1f} dB</b>."
    else:
        matched = metrics.score(references, result.sources)
        order, by_reference = matched.order, {"SIR": matched.source_sir}
        summary = f"SIR over all sources (eq. 28): <b>{matched.sir:.1f} dB</b>."
    columns, notes = {name: np.full(count, np.nan) for name in by_reference}, [""] * count
    for reference, estimate in enumerate(order):
        if estimate < 0:
            summary += f" No estimate was left for reference {reference + 1}."
            continue
        notes[estimate] = f" ≈ reference {reference + 1}"
        for name, values in by_reference.items():
            columns[name][estimate] = values[reference]
    return columns, notes, summary


def _number(decibels: float) -> str:
    return "–" if np.isnan(decibels) else f"{decibels:.1f}"


def _row(tag: str, cells: list[str]) -> str:
    first, *others = cells
    return (
        f'<tr><{tag} style="{CELL};text-align:left">{first}</{tag}>'
        + "".join(f'<{tag} style="{CELL};text-align:right">{cell}</{tag}>' for cell in others)
        + "</tr>"
    )

"""What the player plays of a run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from pages.ui import view
from pages.ui.player import Track
from pages.ui.text import decibels, swatch
from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.files.audio import to_mono
from ubss_core.plots.colours import COLOURS
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene


def source_picker(names: Sequence[str]) -> int:
    """The index of the source to listen to. It is the same on every page."""
    return view.choice(
        st.pills,
        "source",
        "Source",
        range(len(names)),
        0,
        _numbered,
        format_func=lambda i: swatch(i, names[i]),
        required=True,
        label_visibility="collapsed",
    )


def chosen_source(count: int) -> int:
    return view.chosen("source", range(count), 0, _numbered)


def _numbered(index: int) -> str:
    return str(index + 1)  # not its name, which may be that of a private file


def channel_tracks(scene: Scene, group: str) -> list[Track]:
    return [Track(f"Channel {i + 1}", channel, group=group) for i, channel in enumerate(scene.mixtures)]


def source_tracks(outcome: Outcome, sample_rate: int | None = None, group: str = "") -> list[Track]:
    """Every estimate, at the scene's rate unless another is asked for."""
    rate, tracks = outcome.scene.sample_rate, []
    for i, name in enumerate(outcome.names):
        samples = to_mono(estimates(outcome)[[i]], rate, sample_rate or rate)
        tracks.append(Track(name, samples, COLOURS[i], _score(outcome, i), group))
    return tracks


def anatomy_tracks(outcome: Outcome, index: int) -> list[Track]:
    """Original, mixture, estimate and error, all as loud as they are in the source's strongest channel."""
    gain, (*original, mixture) = _references(outcome, index)
    estimate = Track("Estimate", gain * estimates(outcome)[index], COLOURS[index], _score(outcome, index))
    if original:
        return [
            *original,
            mixture,
            estimate,
            Track("Error", original[0].samples - estimate.samples, note="the difference"),
        ]
    return [mixture, estimate, Track("The rest", mixture.samples - estimate.samples, note="the difference")]


def method_tracks(outcomes: dict[str, Outcome], index: int) -> list[Track]:
    """One source as each method finds it, after its original and its mixture."""
    first = next(iter(outcomes.values()))
    gain, references = _references(first, index)
    found = estimate_tracks(outcomes, index, first.scene.sample_rate)
    return references + [replace(track, samples=gain * track.samples) for track in found]


def estimate_tracks(
    outcomes: dict[str, Outcome], index: int, sample_rate: int, group: str = ""
) -> list[Track]:
    """One source of one scene, as each method finds it."""
    first, tracks = next(iter(outcomes.values())), []
    for name, outcome in outcomes.items():
        # With no truth and their own matrices, methods are matched to the first one.
        found = outcome.scores or metrics.score(first.separation.sources, outcome.separation.sources)
        samples = to_mono(found.matched[[index]], first.scene.sample_rate, sample_rate)
        tracks.append(Track(name, samples, COLOURS[index], _score(outcome, index), group))
    return tracks


def estimates(outcome: Outcome) -> Array:
    """(M, n), in the order of `outcome.names`. With a poor matrix, the separator's own order is another."""
    return outcome.scores.matched if outcome.scores else outcome.separation.sources


def _references(outcome: Outcome, index: int) -> tuple[float, list[Track]]:
    """The source's gain in its strongest channel; the original if it is known, then that channel."""
    scene = outcome.scene
    column = (outcome.separation.mixing if scene.mixing is None else scene.mixing)[:, index]
    channel = int(np.abs(column).argmax())
    tracks = [Track("Mixture", scene.mixtures[channel], note=f"channel {channel + 1}")]
    if scene.sources is not None:
        tracks.insert(
            0, Track("Original", column[channel] * scene.sources[index], COLOURS[index], "never seen")
        )
    return column[channel], tracks


def _score(outcome: Outcome, index: int) -> str:
    return decibels(outcome.scores.source_sir[index]) if outcome.scores else ""

"""What the player plays of a run."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.ui import view
from pages.ui.player import Track
from pages.ui.text import decibels, signed, swatch
from ubss_core import metrics
from ubss_core.base.arrays import Array
from ubss_core.files.audio import resampled
from ubss_core.plots.colours import COLOURS
from ubss_core.scenes.runs import Outcome
from ubss_core.scenes.scene import Scene

NO_OUTPUT = "no output"  # for a source that a method had none left for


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


def mixture_track(scene: Scene, group: str = "") -> Track:
    """The first two channels, as left and right."""
    label = "The mixture" if len(scene.mixtures) == 2 else "Channels 1 and 2"
    return Track(label, scene.mixtures[:2], note="stereo", group=group)


def channel_tracks(scene: Scene, group: str) -> list[Track]:
    """Each channel alone, after both together if there are two."""
    each = [Track(f"Channel {i + 1}", channel, group=group) for i, channel in enumerate(scene.mixtures)]
    return [mixture_track(scene, group), *each] if len(each) == 2 else each


def source_tracks(outcome: Outcome, sample_rate: int | None = None, group: str = "") -> list[Track]:
    """Every estimate, at the scene's rate unless another is asked for."""
    rate, tracks = outcome.scene.sample_rate, []
    for i, name in enumerate(outcome.names):
        samples = resampled(outcome.heard(i), rate, sample_rate or rate)
        tracks.append(Track(name, samples, COLOURS[i], score_note(outcome, i), group))
    return tracks


def anatomy_tracks(outcome: Outcome, index: int) -> list[Track]:
    """Original, mixture, estimate and error: in stereo, or in the source's strongest channel."""
    channels = _channels(outcome, index)
    *original, mixture = _references(outcome, index, channels)
    estimate = Track(
        "Estimate", _estimate(outcome, index, channels), COLOURS[index], score_note(outcome, index)
    )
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
    references = _references(first, index, _channels(first, index))
    return references + estimate_tracks(outcomes, index, first.scene.sample_rate)


def estimate_tracks(
    outcomes: dict[str, Outcome], index: int, sample_rate: int, group: str = ""
) -> list[Track]:
    """One source of one scene, as each method finds it."""
    first, tracks = next(iter(outcomes.values())), []
    channels = _channels(first, index)
    for name, outcome in outcomes.items():
        # With no truth, methods are matched to the first one.
        own = index if outcome.scores else metrics.score(first.sources, outcome.sources).order[index]
        samples, note = np.zeros(outcome.sources.shape[1]), NO_OUTPUT
        if own >= 0:
            samples, note = _estimate(outcome, own, channels), score_note(outcome, own)
        tracks.append(
            Track(name, resampled(samples, first.scene.sample_rate, sample_rate), COLOURS[index], note, group)
        )
    return tracks


def score_note(outcome: Outcome, index: int) -> str:
    """The score, or without ground truth the SDR that the result expects of itself, if it can tell."""
    if outcome.order[index] < 0:
        return NO_OUTPUT
    if outcome.scores:
        return decibels(outcome.scores.source_sir[index])
    expected = outcome.separation.expected_sdr[index]
    return "" if np.isnan(expected) else f"≈ {signed(round(expected), 'd')} dB"


def _channels(outcome: Outcome, index: int) -> list[int]:
    """Both of two, or else the one in which the source is strongest."""
    truth = outcome.scene.truth
    if len(outcome.scene.mixtures) == 2:
        return [0, 1]
    image = truth.image(index) if truth else outcome.image(index)
    return [int(np.sum(image**2, axis=1).argmax())]


def _references(outcome: Outcome, index: int, channels: list[int]) -> list[Track]:
    """The original if it is known, then the mixture."""
    scene = outcome.scene
    note = "stereo" if len(channels) == 2 else f"channel {channels[0] + 1}"
    tracks = [Track("Mixture", scene.mixtures[channels], note=note)]
    if scene.truth:
        tracks.insert(0, Track("Original", scene.truth.image(index)[channels], COLOURS[index], "never seen"))
    return tracks


def _estimate(outcome: Outcome, index: int, channels: list[int]) -> Array:
    """As it is scored: eq. 28 judges a mono source, so that goes through the true column."""
    if outcome.scene.mixing is None:
        return outcome.image(index)[channels]
    return np.outer(outcome.scene.mixing[channels, index], outcome.sources[index])

"""Voices in a simulated room."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.scenes.sources import SETS

RATE = 16_000
CENTRE = np.array([2.6, 1.7, 1.3])


def room(degrees=(-50, 5, 45), n_channels=2, spacing=0.3, reverberation=0.16):
    around = np.arange(n_channels) * 2 * np.pi / n_channels + np.pi
    microphones = spacing / 2 * np.column_stack([np.cos(around), np.sin(around), 0 * around])
    turns = np.radians(degrees)
    sources = 1.2 * np.column_stack([np.sin(turns), np.cos(turns), 0 * turns])
    return ubss.Room.of(
        size=(5, 4, 2.7),
        reverberation=reverberation,
        microphones=CENTRE + microphones,
        sources=CENTRE + sources,
    )


@st.composite
def rooms(draw, fewest_sources=1, most_sources=8, most_channels=8):
    """Of any shape, with few echoes. The microphones are in a corner, and the sources in the far half."""
    size = np.array([draw(st.floats(1, 50)) for _ in range(3)])
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    microphones = rng.uniform(0.01, [0.35, 0.99, 0.99], (draw(st.integers(2, most_channels)), 3))
    sources = size * rng.uniform(
        [0.5, 0.01, 0.01], 0.99, (draw(st.integers(fewest_sources, most_sources)), 3)
    )
    dry = ubss.Room.of(
        size=size, reverberation=0, microphones=microphones, sources=sources, directional=draw(st.booleans())
    )
    shortest, longest = dry.reverberation_range()
    return dry.changed(
        reverberation=draw(st.sampled_from([0, shortest, shortest + (longest - shortest) / 50]))
    )


@cache
def images(degrees=(-50, 5, 45), seconds=4, **layout):
    made = ubss.simulate(
        ubss.load_sources(SETS["speech"][: len(degrees)], seconds), RATE, room(degrees, **layout)
    )
    made.flags.writeable = False
    return made


def true_delays(place):
    distances = np.linalg.norm(np.array(place.microphones)[:, None] - place.sources, axis=2)
    return (distances - distances[0]) / 343


def sdr(truth, result):
    return ubss.sdr_of_images(truth, result.images).mean()

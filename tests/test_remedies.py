"""Every warning about a separation is raised, and its remedy helps on the scene that raised it.

Those that promise no remedy are raised in test_trust.py. A matrix forced on a room scene is mended in
rooms/test_scenes.py.
"""

import numpy as np
import pytest

import ubss_core as ubss
from tests.rooms import making
from tests.test_trust import RATE, in_room, panned, scene, sdr, wide_song
from ubss_core.scenes import resizing
from ubss_core.scenes.layouts import LAYOUTS
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.sources import SETS
from ubss_core.studio import stages

GAIN_DB = 0.5
L1 = {"method": "l1"}
SSD = L1 | {"mixing_method": "ssd", "overlaps": False, "n_sources": 4}
LOCAL_PCA = L1 | {"n_sources": 4}


def two_in_room(part=np.s_[:], repeats=1):
    images = np.tile(making.images((-40, 30), 3)[..., part], repeats)
    return images.sum(axis=0), images


def voices():
    return scene(EQ_29, seconds=2)


def music():
    return scene(EQ_29, group="music")


# The words of a warning: its scene, the arguments that raise it, and those that follow its advice.
CASES = {
    "With no method": (in_room, {"method": "ggd-map", "n_sources": 3}, {"n_sources": 3}),
    "Leave the method": (wide_song, {"mixing": panned(41, 50), "inspect": False}, {}),
    "too short to tell": (
        lambda: two_in_room(np.s_[8000:14_000]),
        {"n_sources": 2},
        {"n_sources": 2, "method": "room-net"},
    ),
    "repeats too closely": (
        lambda: two_in_room(np.s_[8000:16_000], 5),
        {"n_sources": 2},
        {"n_sources": 2, "method": "room-net"},
    ),
    "there may be 6": (
        lambda: scene(panned(5, 20, 35, 50, 65, 80), seconds=1),
        {"method": "wiener-nmf"},
        {"method": "wiener-nmf", "n_sources": 6},
    ),
    "No clear direction was found for 2": (
        lambda: scene(panned(20, 70)),
        L1 | {"n_sources": 4},
        L1 | {"n_sources": 2},
    ),
    "No clear delay was found for 2": (
        two_in_room,
        {"method": "cacgmm", "n_sources": 4},
        {"method": "cacgmm", "n_sources": 2},
    ),
    "Raise ε": (voices, SSD | {"epsilon": 0.001}, SSD | {"epsilon": 0.03}),
    "ε or use local-pca": (voices, SSD | {"epsilon": 0.001}, LOCAL_PCA),
    "try another ε": (voices, SSD | {"epsilon": 0.001}, SSD | {"epsilon": 0.01}),
    "another ε or local-pca": (music, SSD | {"epsilon": 0.03}, LOCAL_PCA),
    "Try another ε": (
        voices,
        LOCAL_PCA | {"mixing_method": "ssd-ratio", "epsilon": 1},
        LOCAL_PCA | {"mixing_method": "ssd-ratio", "epsilon": 0.01},
    ),
    "ε or ssd": (
        lambda: scene(panned(0, 45, 90)),
        L1 | {"mixing_method": "ssd-ratio"},
        L1 | {"mixing_method": "ssd"},
    ),
    "no peak of their own": (music, LOCAL_PCA | {"mixing_method": "direction-kmeans"}, LOCAL_PCA),
}


@pytest.mark.parametrize("words", CASES)
def test_other_arguments_help(words):
    make, asked, remedy = CASES[words]
    mixtures, images = make()
    warned = ubss.separate(mixtures, RATE, **asked)
    assert words in " ".join(warned.warnings)
    assert sdr(images, ubss.separate(mixtures, RATE, **remedy)) > sdr(images, warned) + GAIN_DB


@pytest.mark.parametrize(
    ("inspect", "words"), [(True, "mono in effect"), (False, "the same sound at different levels")]
)
def test_sources_at_different_positions_help(inspect, words):
    sources = ubss.load_sources(SETS["speech"][:2], 1)
    together, apart = (panned(30, second).T[:, :, None] * sources[:, None] for second in (30, 60))
    mono, stereo = together.sum(axis=0), apart.sum(axis=0)
    warned, mended = (ubss.separate(each, RATE, 2, inspect=inspect, **L1) for each in (mono, stereo))
    assert words in warned.warnings[0] and "different positions" in warned.warnings[0]
    assert not mended.warnings and sdr(apart, mended) > sdr(together, warned) + 20


def test_an_excerpt_in_which_fewer_sound_helps():
    sources = ubss.load_sources([*SETS["speech"], *SETS["instruments"][:3]])
    sources[4:, -2 * RATE :] = 0
    images = panned(*np.linspace(0, 160, 9)).T[:, :, None] * sources[:, None]
    whole = ubss.separate(images.sum(axis=0), RATE, **L1)
    assert len(whole.sources) == 8 and "at most 8" in whole.warnings[0]
    truth = images[:4, :, -2 * RATE :]
    excerpt = ubss.separate(truth.sum(axis=0), RATE, **L1)
    assert sdr(truth, excerpt) > ubss.sdr_of_images(truth, whole.images[..., -2 * RATE :]).mean() + GAIN_DB


def test_more_channels_or_another_method_help_one_that_gave_too_few_outputs():
    room = ubss.Settings().changed(sources=SETS["speech"][:3], room=LAYOUTS["spaced"].room(3), seconds=3)
    few = room.changed(method="auxiva")
    warned = stages.run(few)
    assert "Add channels, or use a method that needs fewer" in warned.warnings[0]
    for mended in (few.changed(**resizing.with_channel_count(few, 3)), room.changed(method="cacgmm")):
        assert stages.run(mended).scores.sir > warned.scores.sir + GAIN_DB


def test_shifting_a_late_estimate_helps_its_score():
    sources = ubss.load_sources(SETS["speech"][:2], 2)
    late = np.roll(sources + 0.1 * sources[::-1], 1105, axis=1)
    with pytest.warns(UserWarning, match="delayed by 1105 samples .* Shift the estimate"):
        warned = ubss.bss_eval(sources, late)
    assert np.all(ubss.bss_eval(sources, np.roll(late, -1105, axis=1)).sdr > warned.sdr + 10)

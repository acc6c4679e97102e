"""Lessons on what lies to either side of the 2009 paper: ICA before it, and microphones and songs after."""

from typing import Any

import numpy as np

from ubss_core.scenes.layouts import LAYOUTS, with_spacing
from ubss_core.scenes.settings import Settings
from ubss_core.scenes.sources import SETS
from ubss_core.studio.lessons.lesson import Lesson, scene
from ubss_core.studio.visit import CLUSTERING, ICA

ONE_SAMPLE = 0.026  # metres between microphones that hear a voice 55° aside one sample apart, at 16 kHz

_MATRIX = np.array([[1, 0.7, 0.15], [0.2, 0.9, -0.8], [0.5, -0.4, 0.6]])
_2009 = {"mixing_method": "ssd", "method": "ggd-mmse"}
_SONG = {"sources": SETS["instruments"], "mixing_method": "local-pca", "method": "wiener-net"}


def _voices(count: int, **changes: Any) -> Settings:
    return scene(sources=SETS["speech"][:count], **changes)


def _panned(*degrees: float) -> list[list[float]]:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]).round(4).tolist()


_CROSSED = LAYOUTS["crossed"].room(2)
_NO_ECHOES = _CROSSED.changed(directional=False)
_SPACED = LAYOUTS["spaced"].room(2)

LESSONS = {
    "ica": Lesson(
        "ICA runs out of channels",
        "ICA separates three voices from three channels almost perfectly. What if one channel is unplugged?",
        "learn",
        1,
        {
            "Three channels": _voices(3, matrix=_MATRIX, method="fastica"),
            "Two channels": _voices(3, matrix=_MATRIX[:2], method="fastica"),
            "Two channels, ggd-mmse": _voices(3, matrix=_MATRIX[:2]),
        },
        "Turn the whitened cloud through every angle. Do the three lines ever all lie on the axes?",
        "With two channels ICA has no output left for this voice. ggd-mmse still finds it.",
        "It fails. ICA is one fixed matrix, so two channels give two outputs, and each can cancel only one "
        "voice. The third is heard in both. To get more sources than channels, a method must decide afresh "
        "at every TF point, and that takes a belief such as sparsity.",
        {"paper": (ICA,), "turn": ()},
    ),
    "one-sample": Lesson(
        "One sample of delay",
        "Two crossed microphones are moved 2.6 cm apart, which is one sample. Will the 2009 method notice?",
        "detect",
        0,
        {
            "Together": _voices(2, room=_CROSSED, **_2009),
            "One sample apart": _voices(2, room=with_spacing(_CROSSED, ONE_SAMPLE), **_2009),
            "Apart, cacgmm": _voices(2, room=with_spacing(_CROSSED, ONE_SAMPLE), method="cacgmm"),
        },
        "Slide the microphones together and apart. Watch the lines open, and count the picked points.",
        "One sample apart, the other voice comes through, thin and hissing. cacgmm removes it again.",
        "At once. One sample turns the phase by 22° at 1 kHz and 90° at 4 kHz, so a lone voice's ratio is no "
        "longer real, and the test loses nine points in ten. Worse, no real matrix cancels a delayed voice: "
        "the higher the frequency, the more of it is left. The model needs a delay for each source.",
    ),
    "aliasing": Lesson(
        "Spatial aliasing",
        "At 1 m apart, one phase fits many delays. Can two microphones still tell two voices apart?",
        "detect",
        0,
        {
            "2 cm apart": _voices(2, room=with_spacing(_NO_ECHOES, 0.02), method="cacgmm"),
            "1 m apart": _voices(2, room=with_spacing(_NO_ECHOES, 1), method="cacgmm"),
        },
        "In the picture of phase against frequency, find the first wrap, and count where the lines cross.",
        "Both are clean, although at 1 m the phase wraps dozens of times.",
        "Yes. At 2 cm no phase wraps below 8 kHz. At 1 m it wraps from about 220 Hz, so a single point no "
        "longer says where its source is, and a method that reads delays from one phase is lost. But a wrong "
        "delay fits only some frequencies, and the true one fits them all. Only narrow bands remain in "
        "doubt, where the lines cross.",
    ),
    "permutation": Lesson(
        "The permutation problem",
        "Each frequency bin is separated well, on its own. Why is the result still a babble?",
        "learn",
        0,
        {
            "Bins tied together": _voices(3, room=LAYOUTS["sisec"].room(3), method="cacgmm"),
            "Each bin alone": _voices(3, room=LAYOUTS["sisec"].room(3), method="cacgmm", bins="alone"),
            "Alone, then repaired": _voices(
                3, room=LAYOUTS["sisec"].room(3), method="cacgmm", bins="repaired"
            ),
        },
        "The middle picture shows who is in each output at each frequency. Step through the repair.",
        "Alone, every output holds pieces of all three voices. The repair only renumbers those pieces.",
        "Nothing in one bin says which of its clusters is source 1. With three sources, chance gets one bin "
        "in six right. The order must come from outside the bin: from the delays, or from the fact that a "
        "voice starts and stops at all its frequencies at once.",
        {"paper": (CLUSTERING,), "round": ()},
    ),
    "echoes": Lesson(
        "Echoes longer than the window",
        "Two voices, two microphones, and a matrix for every frequency. Why do long echoes still defeat it?",
        "mix",
        0,
        {
            "No echoes": _voices(2, room=_SPACED.changed(reverberation=0), method="auxiva"),
            "0.13 s": _voices(2, room=_SPACED.changed(reverberation=0.13), method="auxiva"),
            "0.6 s": _voices(2, room=_SPACED.changed(reverberation=0.6), method="auxiva"),
            "0.6 s, room-net": _voices(2, room=_SPACED.changed(reverberation=0.6)),
        },
        "Move the reverberation time, and compare the impulse responses with auxiva's window of 192 ms.",
        "At 0.6 s auxiva leaves the other voice's echoes in. room-net removes most of them.",
        "A filter is a product in each bin only while it is much shorter than the window. Later echoes land "
        "in later frames, from all directions, where they act as still more sources. No matrix with two rows "
        "cancels those. room-net gives each source a full covariance, and decides at every point.",
    ),
    "song": Lesson(
        "A produced song",
        "A song is mixed with pan-pots, as the papers assume. So why do its instruments not come apart?",
        "separate",
        1,
        {
            "Dry, all apart": scene(matrix=_panned(10, 35, 55, 80), **_SONG),
            "Drums and bass centred": scene(matrix=_panned(10, 44.5, 45.5, 80), **_SONG),
            "With stereo reverb": scene(room=LAYOUTS["crossed"].room(4).changed(reverberation=0.16), **_SONG),
        },
        "Solo each instrument on the desk. Which ones are spared when two share the centre?",
        "In the centre, drums and bass leak into each other. With reverb, every instrument is in every "
        "output.",
        "Producers break both assumptions. They put the voice, the bass and the drums in the centre, where "
        "position can't tell them apart, while the instruments at the sides are spared. And they widen "
        "sounds with reverb, so that a source is no longer one direction. Songs need a model of what "
        "instruments sound like.",
    ),
}

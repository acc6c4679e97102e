"""The mixing desk's arithmetic and files."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.scenes.matrices import EQ_29
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import desk, editing, stages
from ubss_core.studio.desk import Fader

FADERS = st.builds(
    Fader,
    gain=st.integers(-30, 6),
    pan=st.sampled_from([-1, -0.3, 0, 0.7]),
    mute=st.booleans(),
    solo=st.booleans(),
)


@pytest.fixture(scope="module")
def result(speech):
    return ubss.separate(speech.mixtures, 16_000, mixing=EQ_29, method="mask")  # which leaves a residual


@given(st.lists(FADERS, min_size=2, max_size=9))
def test_faders_travel_in_a_link(faders):
    assert desk.from_texts(desk.to_texts(faders), len(faders) - 1) == faders


def test_a_fader_that_makes_no_sense_is_level():
    assert desk.from_texts(["99,0,0,0", "nan", "-6,0.5,1,0", "x"], 2) == [
        Fader(),
        Fader(gain=-6, pan=0.5, mute=True),
        Fader(),
    ]


@given(st.floats(-1, 1), st.integers(2, 8))
def test_panning_keeps_each_channels_power_and_is_web_audios_for_two(pan, n_channels):
    np.testing.assert_allclose(np.linalg.norm(desk.panning(pan, n_channels), axis=0), 1)
    x = (pan + 1 if pan <= 0 else pan) * np.pi / 2  # the Web Audio API's "StereoPannerNode Panning"
    specified = [[1, np.cos(x)], [0, np.sin(x)]] if pan <= 0 else [[np.cos(x), 0], [np.sin(x), 1]]
    np.testing.assert_allclose(desk.panning(pan, 2), specified, atol=1e-12)


def test_the_remix_follows_each_strips_own_output(result, speech):
    order, level = [2, 0, 3, 1], [Fader()] * 5
    np.testing.assert_allclose(desk.remix(result, order, level), speech.mixtures, atol=1e-9)
    faders = [Fader(gain=-20), Fader(mute=True), *level[:2], Fader(mute=True)]
    np.testing.assert_allclose(desk.remix(result, order, faders), result.remix([0, 1, 0.1, 1], 0), atol=1e-9)
    alone = desk.remix(result, [2, -1], [Fader(solo=True, pan=1), *level[:2]])
    np.testing.assert_allclose(alone, [0 * alone[0], 0 * alone[0], result.images[2].sum(axis=0)], atol=1e-9)


def test_the_stems_add_up_to_the_recording(result, speech):
    archive = ZipFile(BytesIO(desk.stems_zip(result, [2, -1, 0], ["a", "b", "c"], 16_000)))
    sounds = {name: soundfile.read(archive.open(name))[0].T for name in archive.namelist() if ".wav" in name}
    np.testing.assert_allclose(sum(sounds.values()), speech.mixtures, atol=1e-6)
    np.testing.assert_allclose(sounds["stem_1.wav"], result.images[2], atol=1e-6)
    assert "stem_3.wav: c" in archive.read("README.txt").decode() and "stem_2.wav" not in sounds


def test_the_whole_files_outputs_are_matched_to_the_excerpts_strips(speech):
    upload = Upload("mine", speech.mixtures, 16_000)
    settings = ubss.Settings().changed(**editing.with_recording(upload))
    excerpt = stages.run(
        settings.changed(start=1, seconds=1.5, n_sources=4, method="l1"), {upload.key: upload}
    )
    whole = ubss.separate(
        speech.mixtures, 16_000, mixing=excerpt.separation.mixing[:, [3, 0, 1, 2]], method="l1"
    )
    assert desk.order_in_whole(whole, excerpt, 1) == [1, 2, 3, 0]

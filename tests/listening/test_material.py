"""Uploaded outputs: none may give itself away by its rate, length or timing."""

import numpy as np
import pytest

from ubss_core.base.errors import InputError
from ubss_core.listening import lowpass_anchor
from ubss_core.listening.alignment import find_delay
from ubss_core.listening.material import from_files
from ubss_core.listening.stimuli import build_test
from ubss_core.scenes.uploads import Upload

RATE = 16_000


def delayed(signal, samples):
    return np.pad(signal, [(0, 0), (samples, 0)]) if samples >= 0 else signal[:, -samples:]


def tone(name, rate, seconds, channels):
    wave = np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)
    return Upload(name, np.tile(wave, (channels, 1)), rate)


@pytest.mark.parametrize("delay", [0, 1, -37, 1105, -8000, 20_000])
def test_a_delay_is_found_through_interference_filtering_and_inversion(speech, delay):
    target = speech.sources[[0]]
    for output in (target, -lowpass_anchor(target, RATE, 1000), speech.sources.sum(axis=0, keepdims=True)):
        assert find_delay(target, delayed(output, delay), RATE) == delay


def test_another_voice_or_silence_has_no_delay(speech):
    for output in (*speech.sources[1:], np.zeros(RATE)):
        assert find_delay(speech.sources[[0]], output[None], RATE) is None


def test_short_late_and_early_outputs_are_cut_to_what_all_share(speech):
    target, other = speech.sources[[0]], speech.sources[[1]]
    outputs = {"short": target[:, :-4800], "late": delayed(target, 800), "early": delayed(target, -160)}
    files = [Upload(name, signal, RATE) for name, signal in (outputs | {"unlike": other}).items()]
    made = from_files(Upload("song", target, RATE), files, [Upload("rest", other, RATE)])
    for signal in (made.reference, *(made.systems[name] for name in outputs)):
        np.testing.assert_allclose(signal, target[:, 160:-4800], atol=1e-6)
    np.testing.assert_allclose(made.others, other[:, 160:-4800], atol=1e-6)

    design, _ = build_test("T", "interference", [made])
    assert design.excerpts[0].delays == {"short": 0, "late": 0.05, "early": -0.01, "unlike": None}
    assert design.excerpts[0].sdr["late"] > 60
    assert len(design.notes) == 2


def test_files_are_brought_to_one_rate_length_and_channel_count():
    systems = [tone("reference", 96_000, 3, 2), tone("a", 22_050, 1.98, 1), tone("b", 8000, 2, 1)]
    made = from_files(tone("song", RATE, 2, 1), systems)
    assert (made.sample_rate, list(made.systems)) == (48_000, ["reference (2)", "a", "b"])
    for signal in made.systems.values():
        assert signal.shape == made.reference.shape == (2, 95_040)
        assert np.abs(signal - made.reference)[:, 2000:90_000].max() < 1e-3


@pytest.mark.parametrize(
    ("systems", "cause"),
    [
        ([tone("whole", RATE, 2, 1), tone("brief", RATE, 0.5, 1)], "“brief” leaves only 0.50 s"),
        ([tone("wide", RATE, 2, 6)], "6 channels"),
        ([tone("vocals", RATE, 2, 1)] * 2, "Two outputs of one excerpt are named “vocals”"),
    ],
)
def test_unusable_files_are_refused_by_name(systems, cause):
    with pytest.raises(InputError, match=cause):
        from_files(tone("song", RATE, 2, 1), systems)

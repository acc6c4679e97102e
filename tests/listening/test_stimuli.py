from dataclasses import replace
from io import BytesIO

import numpy as np
import pyloudnorm
import pytest
import soundfile

from tests.listening.making import built, material
from ubss_core.base.errors import InputError
from ubss_core.listening import lowpass_anchor
from ubss_core.listening.anchors import musical_noise
from ubss_core.listening.delivery import stride_seconds, trial_audio
from ubss_core.listening.stimuli import build_test, check_plan
from ubss_core.scenes.settings import Settings
from ubss_core.studio.excerpts import from_scene


def decoded(flac):
    return soundfile.read(BytesIO(flac))[0]


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
@pytest.mark.parametrize("cutoff", [3500, 7000])
def test_the_anchor_filter_meets_the_mask_with_no_delay(rate, cutoff):
    impulse = np.zeros(rate)  # one second, so a bin is a hertz
    impulse[rate // 2] = 1
    response = lowpass_anchor(impulse, rate, cutoff)
    assert response.shape == impulse.shape
    spectrum = np.fft.rfft(np.roll(response, -(rate // 2)))
    gain = 20 * np.log10(np.abs(spectrum) + 1e-15)
    assert np.abs(gain[: cutoff + 1]).max() < 0.1
    assert gain[cutoff + 500 :].max() < -50  # the mask asks for 25 dB here, and 50 dB from 500 Hz further
    assert np.abs(spectrum.imag).max() < 1e-9


def test_the_anchor_filter_keeps_any_shape_and_refuses_bad_input():
    signal = np.random.default_rng(0).standard_normal((2, 30))  # shorter than the filter
    np.testing.assert_allclose(lowpass_anchor(signal, 48_000)[1], lowpass_anchor(signal[1], 48_000))
    assert lowpass_anchor(signal, 48_000).shape == (2, 30)
    for arguments in [(signal, 8000, 7000), (signal, 8000, np.nan), ([np.nan], 16_000), ([], 16_000)]:
        with pytest.raises(InputError):
            lowpass_anchor(*arguments)


def test_musical_noise_keeps_about_one_point_in_a_hundred():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal(160_000)
    assert musical_noise(noise, 16_000, rng) @ noise / (noise @ noise) == pytest.approx(0.01, rel=0.15)


@pytest.mark.parametrize(
    ("kind", "rate", "anchors"),
    [
        ("quality", 16_000, {"anchor35", "anchor_artifacts"}),
        ("quality", 44_100, {"anchor35", "anchor70", "anchor_artifacts"}),
        ("interference", 44_100, {"anchor_interference"}),
        ("abx", 16_000, set()),
    ],
)
def test_each_kind_has_its_anchors_and_says_what_is_left_out(kind, rate, anchors):
    design, _ = build_test("T", kind, [material(rate=rate)])
    assert set(design.excerpts[0].stimuli) == {"reference", "noisy", "smooth"} | anchors
    assert any("7 kHz" in note for note in design.notes) == (kind == "quality" and rate == 16_000)
    assert design.excerpts[0].sdr["noisy"] == pytest.approx(10, abs=0.5)


def test_stimuli_are_equally_loud_and_a_spike_lowers_them_all_instead_of_clipping():
    spiky = material("spiky", channels=2, seed=1)
    spiky.systems["noisy"][:, 8000] = 5000
    design, stimuli = build_test("T", "quality", [material(channels=2), spiky])
    sounds = [decoded(flac) for flac in stimuli.values()]
    assert design.loudness < -24
    assert max(np.abs(sound).max() for sound in sounds) == pytest.approx(10 ** (-1 / 20), abs=1e-4)
    for sound in sounds:
        assert pyloudnorm.Meter(16_000).integrated_loudness(sound) == pytest.approx(design.loudness, abs=0.02)


def test_the_interference_anchor_holds_target_and_others_equally_loud():
    source = material()
    _, stimuli = build_test("T", "interference", [replace(source, others=source.others * 1e-3)])
    parts = np.vstack([source.reference, source.others]).T
    target, others = np.linalg.lstsq(parts, decoded(stimuli[0, "anchor_interference"]))[0]
    assert others / target == pytest.approx(1, abs=0.05)


def test_a_scene_gives_each_target_its_own_estimates():
    settings = Settings().changed(seconds=1.5, true_matrix=True)
    (third,) = from_scene("Speech", settings, [2], ["l1", "pinv"])
    assert third.name == "Speech: Female French"
    assert np.corrcoef(third.reference[0], third.systems["l1"][0])[0, 1] > 0.7
    assert abs(np.corrcoef(third.reference[0], third.others[0])[0, 1]) < 0.1


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("quality", {"systems": {"mute": np.zeros((1, 16_000))}}, "“mute” in song is silent"),
        ("quality", {"reference": np.zeros((1, 16_000))}, "“reference” in song is silent"),
        ("quality", {"sample_rate": 48_000}, "lasts 0.33 s"),
        ("quality", {"systems": {"anchor35": np.ones((1, 16_000))}}, "reserved"),
        ("interference", {"others": None}, "needs the other sources"),
    ],
)
def test_unusable_material_is_refused_by_name(kind, changes, cause):
    with pytest.raises(InputError, match=cause):
        build_test("T", kind, [replace(material(), **changes)])


def test_a_perfect_system_and_one_with_nothing_of_the_target_can_both_be_rated():
    source = material()
    early = np.arange(16_000) < 8000
    systems = {"perfect": source.reference * early, "unrelated": source.others * ~early}
    design, _ = build_test("T", "quality", [replace(source, reference=systems["perfect"], systems=systems)])
    assert set(systems) < set(design.excerpts[0].stimuli)
    assert design.excerpts[0].sdr["perfect"] > 80


def test_sizes_are_checked_without_audio():
    names = list("abcdefgh")
    assert check_plan("quality", [names[:7]] * 2, 10, True) == 2
    assert check_plan("abx", [names[:4]], 10, False) == 60
    for kind, count, repeats, against in [
        ("quality", 8, 1, True),
        ("abx", 1, 5, False),
        ("abx", 4, 30, True),
    ]:
        with pytest.raises(InputError):
            check_plan(kind, [names[:count]], repeats, against)


def test_mushra_gives_every_system_the_same_excerpts():
    second = material("second")
    uneven = [material(), replace(second, systems={"noisy": second.systems["noisy"]})]
    with pytest.raises(InputError, match="Excerpt 2 has no output named “smooth”"):
        build_test("T", "quality", uneven)
    assert len(build_test("T", "abx", uneven)[0].pairs) == 3  # each pair stands alone


@pytest.mark.parametrize("kind", ["quality", "abx"])
def test_delivered_audio_is_the_stimuli_but_twins_share_no_samples(store, kind):
    design, stimuli = built(kind)
    code = store.create(design, stimuli)
    listener = store.join(code, "token", "Ann")
    trial = listener.trials[1]
    excerpt = design.excerpts[trial.excerpt]
    flac = trial_audio(store, store.test(code), listener, 1)
    rows = decoded(flac).reshape(-1, stride_seconds(excerpt) * 16_000)[: len(trial.sounds), :16_000]
    for name, row in zip(trial.sounds, rows, strict=True):
        assert np.abs(row - decoded(stimuli[trial.excerpt, name])).max() < 1.51 / 2**15
    first, twin = [i for i, name in enumerate(trial.sounds) if trial.sounds.count(name) == 2]
    assert np.mean(rows[first] == rows[twin]) < 0.6


def test_the_size_of_an_abx_trial_does_not_tell_x(store):
    design, stimuli = built("abx")
    code = store.create(design, stimuli)
    listener = store.join(code, "token", "Ann")
    sizes = []
    for x in ("reference", "smooth"):  # alone, one is several times the other's size
        trial = listener.trials[0].model_copy(update={"sounds": ("reference", "smooth", x)})
        sizes.append(len(trial_audio(store, store.test(code), replace(listener, trials=(trial,)), 0)))
    assert sizes[0] == pytest.approx(sizes[1], rel=0.03)

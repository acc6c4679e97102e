"""What every method must do, whatever it is given."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ubss_core as ubss
from ubss_core.methods import giving_a_matrix, taking_a_matrix
from ubss_core.scenes.matrices import EQ_29, table_1
from ubss_core.scenes.sources import CLIPS, SETS
from ubss_core.signals import blocks
from ubss_core.signals.directions import random_matrix

RATE = 16_000
BLIND = taking_a_matrix(has_truth=False)
ESTIMATORS = [name for name in giving_a_matrix() if name != "fastica"]  # it needs a channel a source
EXACT = [name for name in BLIND if name not in ("mask", "subspace")]  # those two drop what doesn't fit
each_method = pytest.mark.parametrize("method", BLIND)
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS)

VOICES = ubss.load_sources(SETS["speech"][:4], 1.5)
SHORT = VOICES[:, 6_000:10_001]


@pytest.mark.parametrize("method", EXACT)
@settings(max_examples=5)
@given(st.integers(2, 5), st.integers(1, 3), st.integers(0, 99))
def test_estimates_mix_back_to_the_input_which_is_untouched(method, n_channels, nullity, seed):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(n_channels, n_channels + nullity, rng) * rng.uniform(0.3, 3, n_channels + nullity)
    mixtures = matrix @ ubss.load_sources(rng.choice(CLIPS, matrix.shape[1], replace=False), 0.13)
    mixtures.flags.writeable = matrix.flags.writeable = False
    result = ubss.separate(mixtures, RATE, mixing=matrix, method=method)
    np.testing.assert_array_equal(result.mixing, matrix)
    assert ubss.sir(mixtures, matrix @ result.sources) > 70


@each_method
@settings(max_examples=3)
@given(st.floats(-12, 12), st.permutations(range(3)), st.permutations(range(4)))
def test_results_follow_scale_and_permutations(method, decades, channels, sources):
    plain = ubss.separate(EQ_29 @ SHORT, RATE, mixing=EQ_29, method=method).sources
    mixtures, matrix = 10**decades * (EQ_29 @ SHORT)[channels], EQ_29[channels][:, sources]
    moved = ubss.separate(mixtures, RATE, mixing=matrix, method=method).sources
    assert ubss.sir(plain[sources], moved / 10**decades) > 40


@each_method
def test_a_seed_repeats_and_integers_separate_like_floats(method):
    pcm = np.rint(table_1(4) @ SHORT * 30_000).astype(np.int16)
    first, again, floats = (
        ubss.separate(x, RATE, mixing=table_1(4), method=method, seed=3).sources
        for x in (pcm, pcm, np.float32(pcm / 2**15))
    )
    np.testing.assert_array_equal(first, again)
    assert ubss.sir(first / 2**15, floats) > 40


@each_method
@pytest.mark.parametrize("length", [1, 100, 1_001])
def test_output_has_the_inputs_length(method, length):
    sources = ubss.separate(EQ_29 @ SHORT[:, :length], RATE, mixing=EQ_29, method=method).sources
    assert sources.shape == (4, length) and np.isfinite(sources).all()


@pytest.mark.parametrize("method", EXACT)
@pytest.mark.parametrize("n_sources", [1, 2, 3])
def test_as_many_or_fewer_sources_than_channels_are_recovered(method, n_sources):
    matrix, truth = EQ_29[:, :n_sources], SHORT[:n_sources]
    assert ubss.sir(truth, ubss.separate(matrix @ truth, RATE, mixing=matrix, method=method).sources) > 70


def test_a_very_large_result_is_float32(monkeypatch):
    monkeypatch.setattr("ubss_core.separators.running.MAX_FLOAT64_VALUES", SHORT.size - 1)
    sources = ubss.separate(EQ_29 @ SHORT, RATE, mixing=EQ_29, method="l1").sources
    assert sources.dtype == np.float32 and ubss.sir(EQ_29 @ SHORT, EQ_29 @ sources) > 100


def low_passed(signals):
    spectra = np.fft.rfft(signals)
    spectra[:, spectra.shape[1] // 4 :] = 0
    return np.fft.irfft(spectra, signals.shape[1])


AWKWARD = {
    "dead channel": (np.insert(EQ_29, 0, 0, axis=0) @ VOICES, 4),
    "repeated channel": (EQ_29[[0, 1, 1, 2]] @ VOICES, 4),
    "source missing from the first channel": (table_1(3) @ VOICES[:3], 3),
    "one active source": (EQ_29[:, :1] @ VOICES[:1], 4),
    "empty bands": (low_passed(EQ_29 @ VOICES), 4),
    "mostly digital silence": (np.pad(EQ_29 @ VOICES[:, :16_000], [(0, 0), (12_000, 0)]), 4),
    "one too many": (EQ_29 @ VOICES, 5),
    "one too few": (EQ_29 @ VOICES, 3),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(
    ("method", "estimator"),
    [(m, "local-pca") for m in BLIND] + [("l1", e) for e in ESTIMATORS[1:]],
)
def test_awkward_recordings_give_finite_sources(case, method, estimator):
    mixtures, count = AWKWARD[case]
    result = ubss.separate(mixtures, RATE, count, method=method, mixing_method=estimator)
    assert result.sources.shape == (count, mixtures.shape[1]) and np.isfinite(result.sources).all()
    np.testing.assert_allclose(np.linalg.norm(result.mixing, axis=0), 1)
    if method in EXACT:
        assert ubss.sir(mixtures, result.mixing @ result.sources) > 50


@pytest.mark.parametrize("case", ["dead channel", "repeated channel"])
@pytest.mark.parametrize("hiss", [0, 3e-5, 3e-4, 3e-3])
def test_a_useless_channel_costs_nothing(case, hiss):
    mixtures = AWKWARD[case][0] + hiss * np.random.default_rng(0).standard_normal((4, VOICES.shape[1]))
    clean, awkward = (ubss.separate(x, RATE, 4, method="l1").sources for x in (EQ_29 @ VOICES, mixtures))
    assert ubss.score(VOICES, awkward).sir > ubss.score(VOICES, clean).sir - 1


def test_a_lone_source_is_returned_with_a_warning():
    result = ubss.separate(AWKWARD["one active source"][0], RATE)
    assert len(result.sources) == 1 and ubss.score(VOICES[:1], result.sources).sir > 70 and result.warnings


@each_estimator
def test_estimates_do_not_depend_on_the_level(estimator):
    quiet, loud = (
        ubss.estimate_mixing(gain * EQ_29 @ VOICES, RATE, 4, method=estimator) for gain in (2.0**-40, 2.0**30)
    )
    np.testing.assert_allclose(quiet.mixing, loud.mixing, atol=1e-3)


STEREO = table_1(3) @ SHORT[:3]
REFUSED = {
    "mono": (STEREO[0], "mono"),
    "identical channels": (STEREO[[0, 0]], "identical"),
    "silence": (0 * STEREO, "silence"),
    "no samples": (STEREO[:, :0], "empty"),
    "NaN": (np.where(np.arange(4_001) == 9, np.nan, STEREO), "NaN or infinity"),
    "infinity": (np.where(np.arange(4_001) == 9, -np.inf, STEREO), "NaN or infinity"),
    "transposed": (STEREO.T, "Transpose"),
    "complex": (1j * STEREO, "real numbers"),
    "ragged": ([STEREO[0], STEREO[1, 1:]], "differ in length"),
    "nine channels": (np.tile(STEREO[:1], (9, 1)), "limit is 8"),
    "a day long": (np.broadcast_to(STEREO[:, :1], (2, 86_400 * RATE)), "limit is 20 minutes"),
}


@each_method
@pytest.mark.parametrize("case", REFUSED)
def test_unusable_recordings_are_refused(method, case):
    mixtures, message = REFUSED[case]
    with pytest.raises(ubss.InputError, match=message):
        ubss.separate(mixtures, RATE, 3, method=method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_rate": None}, "sample rate"),
        ({"sample_rate": 192_000}, "96000 Hz"),
        ({"sample_rate": 16_000.5}, "sample_rate must be a whole number"),
        ({"method": "ggd-mmse", "n_iter": 2.5}, "n_iter must be a whole number"),
        ({"seed": -1}, "seed must be"),
        ({"n_sources": 9}, "1 to 8"),
        ({"method": "magic"}, "Choose from wiener-net"),
        ({"method": "l1", "epsilon": 1}, "no option 'epsilon'"),
        ({"method": "wiener-net", "domain": "time"}, "only in the STFT"),
        ({"method": "oracle-mask"}, "true sources"),
        ({"mixing": table_1(3) * (1 + 1j)}, "complex"),
        ({"mixing": table_1(3).T}, "transposed"),
        ({"mixing": table_1(3), "n_sources": 4}, "4 columns"),
        ({"mixing": [[1, 0, 1], [0, 0, 1]]}, "Column 2 .* all zeros"),
        ({"mixing": [[1, 0, -2], [1, 1, -2]]}, "Columns 1 and 3 .* parallel"),
        ({"mixing": [[1, 0, None], [0, 1, 1]]}, "Row 1, column 3"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ubss.InputError, match=message):
        ubss.separate(STEREO, **{"sample_rate": RATE} | arguments)


@pytest.mark.parametrize(
    ("method", "least"), [("l1", 100), ("ggd-mmse", 35), ("wiener-nmf", 15), ("wiener-net", 25)]
)
def test_blocks_leave_no_seam_and_swap_nothing(speech, monkeypatch, method, least):
    whole = ubss.separate(speech.mixtures, RATE, mixing=EQ_29, method=method).sources
    monkeypatch.setattr(blocks, "BLOCK", 2**14)
    done = []
    parts = ubss.separate(speech.mixtures, RATE, mixing=EQ_29, method=method, progress=done.append).sources
    for border in (16_000, 32_000):
        around = slice(border - 3_000, border + 3_000)
        assert ubss.sir(whole[:, around], parts[:, around]) > least
    assert ubss.sir(speech.mixtures, EQ_29 @ parts) > 70
    assert done == sorted(done) and done[-1] == 1


def test_the_library_never_loads_the_apps_cache():
    use = (
        "import sys, ubss_core as ubss; scene = ubss.Settings().changed(seconds=1); "
        "ubss.sweep({'epsilon': [0.1]}, scene, seeds=1, jobs=1); "
        "assert not [name for name in sys.modules if name.startswith(('ubss_core.studio', 'streamlit'))]"
    )
    subprocess.run([sys.executable, "-c", use], check=True)


@pytest.mark.parametrize("method", ["l1", "mask"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_images_and_residual_add_up_and_remix(method, dtype):
    mixtures = (EQ_29 @ SHORT).astype(dtype)
    result = ubss.separate(buffer := mixtures.copy(), RATE, mixing=EQ_29, method=method)
    buffer[:] = 0  # the caller may reuse it
    images = result.images
    assert images.shape == (4, 3, SHORT.shape[1]) and images.dtype == result.residual.dtype == dtype
    assert result.sample_rate == RATE and result.spatial.kind == "panned"
    np.testing.assert_allclose(images[2], np.outer(EQ_29[:, 2], result.sources[2]), atol=1e-6)
    np.testing.assert_allclose(images.sum(axis=0) + result.residual, mixtures, atol=1e-6)
    np.testing.assert_allclose(result.remix([1, 1, 0.5, 1]), mixtures - images[2] / 2, atol=1e-6)
    np.testing.assert_allclose(result.remix([0, 2, 0, 0], residual_gain=0), 2 * images[1], atol=1e-6)
    assert (np.abs(result.residual).max() > 1e-3) == (method == "mask")
    with pytest.raises(ubss.InputError, match="each of the 4 sources"):
        result.remix([1, 1])


def test_whole_numbers_may_come_as_floats():
    whole = ubss.separate(EQ_29 @ VOICES, RATE, 4, method="ggd-mmse", n_iter=3, seed=2)
    floats = ubss.separate(EQ_29 @ VOICES, 16e3, 4.0, method="ggd-mmse", n_iter=3.0, seed=2.0)
    np.testing.assert_array_equal(whole.sources, floats.sources)
    assert type(floats.sample_rate) is int


@pytest.mark.parametrize("method", ["oracle-wiener", "oracle-mask"])
def test_an_oracle_matches_an_estimated_matrix_to_its_references(method):
    matrix = EQ_29 * [1, -3, 0.5, 2]
    given, blind = (
        ubss.separate(matrix @ VOICES, RATE, 4, mixing=mixing, method=method, references=VOICES).sources
        for mixing in (matrix, None)
    )
    assert ubss.score(VOICES, blind).sir == pytest.approx(ubss.score(VOICES, given).sir, abs=0.3)

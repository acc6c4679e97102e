"""A user's functions as methods, and files of them."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import ubss_core as ubss
from tests.research.making import MATRIX, RATE, least_norm
from tests.test_links import through_link
from ubss_core.plugins import installed, loading

pytestmark = pytest.mark.usefixtures("own_methods")

SOURCES = ubss.load_sources(["speech/female_english", "speech/male_italian", "sounds/bell"], 2)
IMAGES = MATRIX.T[:, :, None] * SOURCES[:, None]
MIXTURES = IMAGES.sum(axis=0)
PLUGIN = """
import numpy as np
import ubss_core as ubss
from neighbour import GAIN

@ubss.separator("{name}")
def mine(mixtures, sample_rate, mixing):
    return {factor} * GAIN * np.linalg.pinv(mixing) @ mixtures
"""


def separated(method, **more):
    return ubss.separate(MIXTURES, RATE, mixing=MATRIX, method=method, inspect=False, **more)


def test_a_function_gives_what_the_built_in_method_gives():
    own, built_in = (ubss.separate(MIXTURES, RATE, method=method) for method in (least_norm, "pinv"))
    np.testing.assert_allclose(own.images, built_in.images, atol=1e-9)
    assert own.method == "least_norm" and "least_norm" not in ubss.SEPARATORS
    np.testing.assert_allclose(
        separated(least_norm, gain=2).sources, 2 * separated("pinv").sources, atol=1e-9
    )
    assert separated(partial(least_norm, gain=2)).method == "least_norm-gain-2"


@pytest.mark.parametrize("output", [-3 * SOURCES[::-1], IMAGES[::-1]], ids=["sources", "images"])
def test_a_function_that_needs_no_matrix_gets_its_images_in_the_matrix_order(output):
    def knowing(mixtures, sample_rate, n_sources):
        mixtures[:] = 0  # its own copy
        return output

    np.testing.assert_allclose(separated(knowing).images, IMAGES, atol=1e-6)
    blind = ubss.separate(MIXTURES, RATE, 3, method=knowing)
    np.testing.assert_allclose(blind.images, IMAGES[::-1], atol=1e-6)
    assert blind.estimate is None and ubss.mixing_error(MATRIX, blind.mixing) < 1e-9


def test_mono_outputs_in_a_room_are_filtered_back_onto_the_microphones():
    images = np.array(
        [[source, np.roll(source, lag)] for source, lag in zip(SOURCES, (-7, 0, 9), strict=True)]
    )
    result = ubss.separate(images.sum(axis=0), RATE, 3, method=lambda x, rate, n_sources: SOURCES)
    assert result.separated and ubss.sdr_of_images(images, result.images).min() > 25


def test_an_estimator_is_named_and_counted_for():
    @ubss.estimator("my-matrix")
    def my_matrix(mixtures, sample_rate, n_sources, seed):
        assert (n_sources, seed) == (3, 5)
        return 4 * MATRIX

    for choice in my_matrix, "my-matrix":
        result = ubss.separate(MIXTURES, RATE, mixing_method=choice, method="l1", seed=5)
        assert result.estimate.method == "my-matrix" and ubss.mixing_error(MATRIX, result.mixing) < 1e-12


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (lambda x: 1 / 0, r"ZeroDivisionError.*line \d+ of test_own_methods.py"),
        (lambda x: sys.exit(), "SystemExit"),
        (lambda x: None, "nothing"),
        (lambda x: x, r"shape \(2, 32000\).*\(3, 32000\)"),
        (lambda x: SOURCES.T, "transposed"),
        (lambda x: SOURCES * np.nan, "NaN"),
        (lambda x: SOURCES * 1j, "complex"),
        (lambda x: SOURCES * 1e200, "diverged"),
        (lambda x: [x[0], x[0, 1:], x[0]], "no one NumPy array"),
    ],
)
def test_a_failure_names_the_method(body, said):
    broken = ubss.separator("broken")(lambda x, rate, mixing: body(x))
    with pytest.raises(ubss.InputError, match=f"^broken .*{said}"):
        separated(broken)


@given(arrays.arrays(float, st.sampled_from([(2, 3), (3, 2), (2,), (2, 2), (0, 3), (2, 3, 1)])))
def test_whatever_an_estimator_returns_is_used_or_refused_by_name(returned):
    def wild(mixtures, sample_rate, n_sources):
        return returned

    try:
        result = ubss.separate(MIXTURES[:, :4000], RATE, 3, mixing_method=wild, method="pinv", inspect=False)
    except ubss.InputError as error:
        assert str(error).startswith("wild ")
    else:
        assert np.isfinite(result.images).all()


@given(arrays.arrays(np.float32, st.sampled_from([(3, 8), (3, 2, 8), (2, 8)])), st.booleans())
def test_whatever_a_separator_returns_adds_up_or_is_refused_by_name(returned, with_matrix):
    def wild(mixtures, sample_rate, n_sources):
        return np.tile(returned, 500)

    try:
        known = {"mixing": MATRIX} if with_matrix else {}
        result = ubss.separate(MIXTURES[:, :4000], RATE, 3, method=wild, inspect=False, **known)
    except ubss.InputError as error:
        assert str(error).startswith("wild ")
    else:
        slack = 1e-9 * max(np.abs(result.images).max(), 1)
        np.testing.assert_allclose(result.images.sum(0) + result.residual, MIXTURES[:, :4000], atol=slack)


@pytest.mark.parametrize(
    ("name", "function", "said"),
    [
        ("L1", least_norm, "built-in"),
        ("a,b", least_norm, "needs a name"),
        (least_norm, least_norm, "needs a name"),
        ("mine", lambda x, rate, a: x, "third parameter"),
        ("mine", lambda x, rate, mixing, window_ms=128: x, "Remove the default"),
        ("mine", max, "can't be read"),
    ],
)
def test_a_doubtful_definition_is_refused(name, function, said):
    with pytest.raises(ubss.InputError, match=said):
        ubss.separator(name)(function)


@given(st.text(max_size=4) | st.text("aé1,_.+- /\n", max_size=4))
def test_any_name_is_refused_or_travels_in_a_link(name):
    try:
        ubss.separator(name)(least_norm)
    except ubss.InputError:
        return
    chosen = ubss.Settings().changed(method=name, compared=["l1", name])
    assert through_link(chosen) == chosen and Path(name).name == name


LINES = [
    "@ubss.separator('one')\ndef one(x, rate, mixing): pass",
    "@ubss.estimator('two')\ndef two(x, rate, n): pass",
    "@ubss.separator('l1')\ndef taken(x, rate, mixing): pass",
    "@ubss.separator\ndef unnamed(x, rate, mixing): pass",
    "ubss.separator('compiled')(max)",
    "raise SystemExit",
    "import no_such_module",
    "def (",
    "\0",
]


@given(st.lists(st.sampled_from(LINES[:2]) | st.sampled_from(LINES), max_size=3))
def test_a_file_gives_all_its_methods_or_none(tmp_path_factory, lines):
    for table in loading.TABLES:
        for name in {"one", "two"} & table.keys():
            del table[name]
    before = {*ubss.SEPARATORS, *ubss.MIXING_METHODS}
    (path := tmp_path_factory.mktemp("plugin") / "mine.py").write_text(
        "\n".join(["import ubss_core as ubss", *lines])
    )
    if lines and set(lines) <= set(LINES[:2]):
        assert len(ubss.load_plugin(path)) == len(set(lines))
    else:
        with pytest.raises(ubss.InputError, match=r"^mine\.py "):
            ubss.load_plugin(path)
        assert {*ubss.SEPARATORS, *ubss.MIXING_METHODS} == before


def test_a_scene_sets_only_the_options_that_have_no_default():
    ubss.estimator("mine")(lambda x, rate, n, epsilon, matrix, n_iter=100: x)
    assert ubss.MIXING_METHODS["mine"].options == ("epsilon",)


def test_an_edited_file_is_run_again_and_old_code_never_answers(tmp_path):
    def gain():
        return round(np.abs(separated("mine").sources).sum() / np.abs(separated("pinv").sources).sum(), 6)

    plugin, neighbour = tmp_path / "mine.py", tmp_path / "neighbour.py"
    plugin.write_text(PLUGIN.format(name="mine", factor=1))
    neighbour.write_text("GAIN = 1")
    assert ubss.load_plugin(plugin) == ["mine"] and gain() == 1
    revisions = {ubss.SEPARATORS["mine"].revision}

    for file, text, expected in [
        (plugin, PLUGIN.format(name="mine", factor=2), 2),
        (neighbour, "GAIN = 3.0", 6),
        (plugin, "def (", "SyntaxError"),
        (plugin, PLUGIN.format(name="renamed", factor=1), "no longer defines"),
    ]:
        file.write_text(text)
        assert bool(loading.refresh()) == (expected == "SyntaxError")
        revisions.add(ubss.SEPARATORS["mine"].revision)
        if isinstance(expected, str):
            with pytest.raises(ubss.InputError, match=expected):
                gain()
        else:
            assert gain() == expected
    assert len(revisions) == 5 and "renamed" in ubss.SEPARATORS

    (other := tmp_path / "other.py").write_text(plugin.read_text())
    with pytest.raises(ubss.InputError, match="both name a method renamed"):
        ubss.load_plugin(other)
    with pytest.raises(ubss.InputError, match="names no method"):
        ubss.load_plugin(neighbour)
    del sys.modules["neighbour"]


def test_an_installed_package_offers_methods_and_a_broken_one_is_left_out(tmp_path):
    (tmp_path / "offering.py").write_text(
        PLUGIN.format(name="offered", factor=1).replace("from neighbour import GAIN", "GAIN = 1")
    )
    (about := tmp_path / "offering-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: offering\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[ubss.plugins]\nbad = no_such_module\ngood = offering\n")
    sys.path.append(str(tmp_path))
    installed.load_installed.cache_clear()
    with pytest.warns(UserWarning, match="plug-in bad"):
        assert separated("offered").method == "offered"

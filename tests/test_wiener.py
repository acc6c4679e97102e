import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

import ubss_core as ubss
from tools.training.loss import judge
from ubss_core.base.progress import no_progress
from ubss_core.scenes.sources import SETS
from ubss_core.separators import wiener_net, wiener_nmf
from ubss_core.separators.base import Problem
from ubss_core.separators.network_stages import network_stages
from ubss_core.separators.wiener.filter import WienerFilter
from ubss_core.separators.wiener.local import Stretch, local_sources, smoothed
from ubss_core.separators.wiener.stage import Stage
from ubss_core.signals.stft import SineStft, Stft

RATE = 16_000
ANGLES = np.radians([15, 40, 70])
STEREO = np.array([np.cos(ANGLES), np.sin(ANGLES)])

both = pytest.mark.parametrize("method", [wiener_net, wiener_nmf], ids=["net", "nmf"])


@pytest.fixture(scope="module")
def voices():
    return ubss.load_sources(SETS["speech"][:3], 3)


def run(method, mixtures, mixing, rate=RATE):
    return method.prepare(Problem(mixtures, mixing, Stft(), rate)).apply(mixtures)


def sdr(truth, estimate):
    return np.mean(10 * np.log10(np.sum(truth**2, axis=1) / np.sum((truth - estimate) ** 2, axis=1)))


@given(st.integers(1, 6), st.integers(1, 3), st.integers(0, 1000))
def test_filter_matches_the_formula_point_by_point(n_channels, extra, seed):
    rng = np.random.default_rng(seed)
    mixing = rng.standard_normal((n_channels, n_channels + extra))
    variances = rng.uniform(0.1, 1, (n_channels + extra, 5)) * 10 ** rng.uniform(-4, 4, 5)
    mixtures = rng.standard_normal((n_channels, 10)).view(complex)
    wiener = WienerFilter.of(mixing, variances)
    for point, v in enumerate(variances.T):
        gain = np.diag(v) @ mixing.T @ np.linalg.inv(mixing @ np.diag(v) @ mixing.T)
        assert wiener.mean(mixtures)[:, point] == pytest.approx(gain @ mixtures[:, point], 1e-3, 1e-3)
        assert wiener.shares()[:, point] == pytest.approx(np.diag(gain @ mixing), abs=1e-3)


def test_smoothing_is_a_weighted_three_by_three_mean():
    impulse = np.zeros((3, 3))
    impulse[1, 1] = 16
    assert smoothed(impulse).tolist() == [[1, 2, 1], [2, 4, 2], [1, 2, 1]]


def test_sine_stft_is_a_tight_frame():
    signal = np.random.default_rng(0).standard_normal(1001)
    stft = SineStft.of(RATE, 8)
    powers = np.abs(stft.forward(signal)) ** 2
    assert powers.sum() - powers[[0, -1]].sum() / 2 == pytest.approx(2 * signal @ signal)
    assert stft.inverse(stft.forward(signal), len(signal)) == pytest.approx(signal)


def test_nmf_finds_the_low_rank_part_of_a_noisy_matrix():
    rng = np.random.default_rng(0)
    clean = rng.random((1, 80, 2)) ** 3 @ rng.random((1, 2, 90)) ** 3 + 1e-3
    noisy = clean * rng.uniform(0.3, 1.7, clean.shape)
    fitted = wiener_nmf.low_rank(noisy.astype(np.float32), 3, rng)
    assert np.abs(fitted - clean).sum() < 0.4 * np.abs(noisy - clean).sum()


def test_training_gradient_matches_finite_differences(voices):
    stretch = Stretch.of(STEREO @ voices[:, :8000], STEREO, RATE)
    stft, truth = stretch.stft(32), voices[:, :8000] / stretch.gains
    mixtures, sources = (stft.forward(x.astype(float)) for x in (stretch.mixtures, local_sources(stretch)))
    stage = Stage.of(mixtures, sources, stretch.mixing, 32)
    answer = np.random.default_rng(0).normal(0.3, 0.3, stage.features[:, :2].shape)
    gradient = judge(stage, answer, truth, stft, RATE)[2]
    for output in np.eye(2):
        step = 1e-4 * np.sign(gradient) * output[:, None, None]
        above, below = (judge(stage, answer + sign * step, truth, stft, RATE)[1] for sign in (1, -1))
        assert (above - below) / 2 == pytest.approx(np.sum(gradient * step), rel=0.05)


def test_each_way_to_find_variances_beats_the_one_before(voices):
    l1, nmf, net, oracle = [
        sdr(voices, ubss.separate(STEREO @ voices, RATE, mixing=STEREO, window_ms=64, **options).sources)
        for options in (
            {"method": "l1"},
            {"method": "wiener-nmf"},
            {"method": "wiener-net"},
            {"method": "oracle-wiener", "references": voices},
        )
    ]
    assert nmf > l1 + 2
    # The network also uses phase, so true variances are no bound on it.
    assert min(net, oracle) > nmf + 5


@both
def test_result_follows_scale_order_and_sign(method, voices):
    mixtures = STEREO @ voices[:, :12_000]
    order, gains = [2, 0, 1], np.array([0.2, -1, 5])
    changed = run(method, 1e-4 * mixtures[::-1], STEREO[::-1, order] * gains)
    assert sdr(run(method, mixtures, STEREO)[order], 1e4 * changed * gains[:, None]) > 40


@both
def test_quality_holds_at_another_rate_with_empty_bands(method, voices):
    low = voices[:, :24_000]
    high = soxr.resample(low.T, RATE, 44_100).T
    at_low = sdr(low, run(method, STEREO @ low, STEREO))
    assert sdr(high, run(method, STEREO @ high, STEREO, 44_100)) > at_low - 1


@both
def test_sound_above_the_speech_band_is_separated(method, voices):
    rate = 48_000
    shifted = soxr.resample(voices[:, :16_000].T, RATE, rate).T * (-1) ** np.arange(rate)  # 16 to 24 kHz
    mixtures = STEREO @ shifted
    assert (
        sdr(shifted, run(method, mixtures, STEREO, rate))
        > sdr(shifted, np.linalg.pinv(STEREO) @ mixtures) + 4
    )


@both
def test_a_silent_source_stays_quiet_and_an_offset_stays_with_its_source(method, voices):
    truth = voices[:, :12_000] * [[1], [0], [1]] + [[0.3], [0], [0]]
    sources = run(method, STEREO @ truth, STEREO)
    assert sources.mean(axis=1) == pytest.approx([0.3, 0, 0], abs=0.005)
    assert sources[1].std() < (0.1 if method is wiener_net else 0.5) * truth[2].std()


@both
@pytest.mark.parametrize(
    ("shape", "length", "rate", "sounding"),
    [
        ((2, 3), 1, 8000, 1),
        ((2, 8), 300, 96_000, 1),
        ((7, 8), 2000, 11_025, 1),
        ((3, 3), 500, RATE, 1),
        ((3, 4), 4000, RATE, 0),
        ((3, 5), 8000, RATE, 0.1),
    ],
)
def test_sources_add_up_to_any_mixture(method, shape, length, rate, sounding):
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal(shape)
    mixtures = mixing @ rng.laplace(size=(shape[1], length)) * (np.arange(length) < sounding * length)
    sources = run(method, mixtures, mixing, rate)
    assert mixing @ sources == pytest.approx(mixtures, abs=1e-9)
    assert np.abs(sources).max() < 50


def test_tiles_leave_no_seams(voices, monkeypatch):
    class NearSighted:
        """Answers from the features that depend on a point's place and neighbours, all within the margins."""

        def run(self, _, inputs):
            return [0.2 * (inputs["features"][:, [1, 12]] + inputs["features"][:, [10, 14]])]

    stretch, schedule = Stretch.of(STEREO @ voices, STEREO, RATE), [(32, 8000), (128, 2000)]
    whole = wiener_net.estimate(stretch, no_progress, NearSighted(), schedule)
    monkeypatch.setattr("ubss_core.separators.wiener.network.TILE_POINTS", 10_000)
    assert np.abs(wiener_net.estimate(stretch, no_progress, NearSighted(), schedule) - whole).max() < 1e-3


def test_only_crowded_mixes_get_every_stage():
    for shape, count in {(2, 3): len(wiener_net.SCHEDULE), (3, 4): wiener_net.FEW_STAGES}.items():
        rng, ticks = np.random.default_rng(0), []
        stretch = Stretch.of(rng.normal(size=(shape[0], 2000)), rng.normal(size=shape), RATE)
        wiener_net.estimate(stretch, ticks.append, wiener_net.load_network(wiener_net.WEIGHTS))
        assert len(ticks) == count


def test_weights_are_small_enough_to_ship():
    assert wiener_net.WEIGHTS.stat().st_size <= 2_000_000


def test_stages_improve_and_end_at_the_result(voices):
    stages = network_stages(STEREO @ voices, RATE, ubss.Panned(STEREO))
    assert len(stages) == len(wiener_net.SCHEDULE) + 1
    assert sdr(voices, stages[0].parts.sources) + 3 < sdr(voices, stages[-1].parts.sources)
    assert stages[-1].parts.sources == pytest.approx(
        ubss.separate(STEREO @ voices, RATE, mixing=STEREO).sources
    )

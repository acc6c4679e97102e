import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ubss_core.signals.stft import OVERLAPS, WINDOWS, Stft


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("overlap", OVERLAPS)
@given(st.sampled_from([8_000, 11_025, 16_000, 44_100, 96_000]), st.floats(2, 512), st.integers(1, 5_000))
def test_round_trip_is_exact_at_any_length(window, overlap, rate, window_ms, length):
    stft = Stft.of(rate, window_ms, overlap, window)
    signals = np.random.default_rng(length).standard_normal((2, length))
    np.testing.assert_allclose(stft.inverse(stft.forward(signals), length), signals, atol=1e-12)


def test_default_is_the_papers_and_matches_librosa():
    stft, signal = Stft.of(16_000), np.random.default_rng(0).standard_normal(4_096)
    assert (stft.size, stft.hop, stft.window) == (512, 256, "hann")
    theirs = librosa.stft(signal, n_fft=512, hop_length=256) * np.sqrt(
        2 / 192
    )  # a Hann's energy is 3/8 × 512
    np.testing.assert_allclose(stft.forward(signal), theirs, atol=1e-10)
    np.testing.assert_allclose(stft.times(17, 16_000), np.arange(17) * 0.016)

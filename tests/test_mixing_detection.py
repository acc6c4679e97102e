"""What the Detect page draws."""

import numpy as np
import pytest
from scipy import signal

import ubss_core as ubss
from ubss_core.plots import detect as figures
from ubss_core.plots.views.detection import SHOWN
from ubss_core.scenes.uploads import Upload
from ubss_core.studio import detection, stages


def test_the_picked_points_are_those_of_eq_7():
    settings = ubss.Settings().changed(seconds=2, mixing_method="ssd-ratio", loudest=1)
    mixtures = stages.build_scene(settings).mixtures
    plane = signal.stft(mixtures - mixtures.mean(axis=1, keepdims=True), nperseg=512)[2][:, 1:-1]
    imaginary = np.linalg.norm((plane / plane[0]).imag, axis=0)
    for epsilon in (0.01, 0.1):
        assert detection.detect(settings).count(epsilon) == pytest.approx(
            np.sum(imaginary < epsilon), rel=0.02
        )


def test_a_smaller_epsilon_picks_purer_points_and_the_error_has_a_valley():
    found, curve = detection.detect(ubss.Settings()), detection.error_curve(ubss.Settings())
    assert found.share_alone(0.01) > 0.95 > found.share_alone(0.1) > found.share_alone()
    assert 10 * curve[0.01] < min(curve[0.001], curve[1.0])


def test_every_frame_of_the_sweep_is_a_fair_sample_of_what_its_epsilon_picks():
    trace, titles = figures.collapse(detection.detect(ubss.Settings()), [0, 1, 2])
    counts = [int(title.split()[0].replace(",", "")) for title in titles]
    assert counts == sorted(counts, reverse=True) and counts[0] > 50 * counts[-1]
    for frame, count in enumerate(counts):
        drawn = np.sum((trace["first"] <= frame) & (frame <= trace["last"]))
        assert drawn / 2 == pytest.approx(min(count, SHOWN), rel=0.1)


def test_a_recording_with_a_dead_channel_is_drawn_without_ground_truth(speech):
    upload = Upload("mix.wav", np.vstack([np.zeros((1, 48_000)), speech.mixtures]), 16_000)
    settings = ubss.Settings().changed(recording=upload.key, mixing_method="ssd-ratio")
    found = detection.detect(settings, {upload.key: upload})
    assert found.count(0.01) > 100 and found.share_alone(0.01) is None
    assert detection.error_curve(settings, {upload.key: upload}) == {}
    dots = figures.cloud(found, 0.01, [0, 1, 2], None, None)["data"][0]
    assert not dots["x"].any() and dots["y"].any() and np.isfinite(dots["z"]).all()

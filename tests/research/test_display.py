import json
import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import soundfile

import ubss_core as ubss
from tests.research.making import run


def test_a_result_shows_players_at_one_gain_with_scores_and_warnings(speech):
    result = ubss.separate(speech.mixtures, 16_000, 4, method="l1", references=speech.sources)
    result = replace(result, estimate=replace(result.estimate, warnings=("<b>doubt</b>",)))
    html = result._repr_html_()
    encoded = re.findall(r'audio/flac;base64,([^"]+)', html)
    recording, *sources = (soundfile.read(BytesIO(b64decode(text)))[0] for text in encoded)
    np.testing.assert_allclose(np.sum(sources, axis=0), recording, atol=1e-3)
    assert np.abs(recording).max() > 0.5 and html.count("data:image/png") == 5
    assert f"{ubss.score(speech.sources, result.sources).sir:.1f} dB" in html
    assert "&lt;b&gt;doubt" in html and "array" not in repr(result) and "doubt" in repr(result)
    assert "Expected" not in html
    images = speech.mixing.T[:, :, None] * speech.sources[:, None]
    assert f"{ubss.sdr_of_images(images, result.images).mean():.1f} dB" in ubss.show(result, images).html


def test_the_expected_sdr_and_the_noise_are_shown_printed_and_reported(tmp_path, speech):
    noisy = ubss.mix(speech.sources[:2, :32_000], speech.mixing[:, :2], snr_db=15).astype(np.float32)
    ubss.write_wav(tmp_path / "mix.wav", noisy, 16_000)
    said = run("separate", tmp_path / "mix.wav", "--sources", 2, "-o", tmp_path).stdout
    result, report = ubss.separate(noisy, 16_000, 2), json.loads((tmp_path / "report.json").read_text())
    np.testing.assert_allclose(report["expected_sdr"], result.expected_sdr, atol=0.06)
    assert f"source_2.wav {report['expected_sdr'][1]:.0f} dB" in said and "residual.wav has" in said
    assert -20 < report["residual_db"] < -14 and (tmp_path / "residual.wav").exists()
    html = result._repr_html_()
    assert f">{result.expected_sdr[0]:.1f}<" in html and "Residual" in html

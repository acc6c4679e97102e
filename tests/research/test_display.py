import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import soundfile

import ubss_core as ubss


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
    images = speech.mixing.T[:, :, None] * speech.sources[:, None]
    assert f"{ubss.sdr_of_images(images, result.images).mean():.1f} dB" in ubss.show(result, images).html

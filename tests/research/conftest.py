import numpy as np
import pytest

import ubss_core as ubss
from tests.research.making import MATRIX, write_case


@pytest.fixture
def cases(tmp_path, monkeypatch, own_methods):
    """Three short cases in ./cases: two of sources and a matrix, and one of images."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ubss_core.image_criteria.BSS_EVAL_TAPS", 8)  # the recursion is most of a run's time
    voices = ubss.load_sources(["speech/female_english", "speech/male_italian", "speech/female_french"], 4.5)
    for name, sources in zip(["take 1", "take 2", "take 10"], np.split(voices, 3, axis=1), strict=True):
        write_case(tmp_path / "cases" / name, sources, MATRIX, as_images=name == "take 10")
    return tmp_path / "cases"

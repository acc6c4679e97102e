import numpy as np
from click.testing import CliRunner

import ubss_core as ubss
from ubss_core.cli import ubss as command_line
from ubss_core.files import format_matrix

RATE = 16_000
MATRIX = np.array([[0.9, 0.6, -0.2], [0.3, 0.7, 0.9]])
PLUGIN = """
import threading

import numpy as np
import ubss_core as ubss

LOCK = threading.Lock()  # it can't be pickled, and a network can't either

@ubss.separator("mine")
def mine(mixtures, sample_rate, mixing):
    with LOCK:
        return {gain} * np.linalg.pinv(mixing) @ mixtures
"""


def least_norm(mixtures, sample_rate, mixing, gain=1):
    return gain * np.linalg.pinv(mixing) @ mixtures


def write_case(folder, sources, matrix, as_images=False):
    folder.mkdir(parents=True)
    ubss.write_wav(folder / "mix.wav", matrix @ sources, RATE)
    for i, source in enumerate(sources):
        name, signal = ("image", np.outer(matrix[:, i], source)) if as_images else ("source", source)
        ubss.write_wav(folder / f"{name}_{i + 1}.wav", signal, RATE)
    if not as_images:
        (folder / "matrix.csv").write_text(format_matrix(matrix))


def run(*arguments, status=0):
    result = CliRunner().invoke(command_line, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result

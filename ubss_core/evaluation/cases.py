"""A case is a folder: mix.* with image_N.*, or with source_N.* and matrix.csv."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.errors import InputError
from ubss_core.files import read_audio, read_matrix
from ubss_core.files.audio import resampled
from ubss_core.files.decoding import LOSSY_SLACK_SECONDS
from ubss_core.files.folders import audio_files, check_name, entries, numbered
from ubss_core.signals.blocks import fitting_excerpt
from ubss_core.spatial.panned import as_matrix
from ubss_core.spatial.projecting import fitted_filters, fitted_gains

LAYOUT = "A case is a folder with mix.wav and either image_1.wav and so on, or source_1.wav … and matrix.csv."
MIX_NAMES = ("mix", "mixture")
NOT_ESTIMATES = (*MIX_NAMES, "residual")
GAIN_SLACK = 0.1  # noise and lossy coding move the fitted gain by less; a wrong level or wrong files by more


@dataclass(frozen=True)
class Case:
    mixtures: Array  # (m, n)
    sample_rate: int
    images: Array  # (M, m, n)
    sources: Array | None = None  # (M, n), with `matrix`, if it is a pan-pot mix
    matrix: Array | None = None


def find_cases(folder: Path, besides: Sequence[Path] = ()) -> list[Path]:
    """The folder itself if it holds a mix, and otherwise the folders in it, but for those of `besides`."""

    def is_case(path: Path) -> bool:
        if not path.is_dir() or path.name == "__MACOSX":
            return False
        if any(other.is_relative_to(path) for other in besides):  # results may also lie inside a case
            return path not in besides and bool(_mixes(audio_files(path)))
        return True

    found = [folder] if _mixes(audio_files(folder)) else list(filter(is_case, entries(folder)))
    for path in found:
        check_name(path)
    if not found:
        raise InputError(f"{folder} holds no cases. {LAYOUT}")
    return found


def read_case(folder: Path) -> Case:
    files = audio_files(folder)
    mixes, images = _mixes(files), numbered(files, "image")
    sources = [] if images else numbered(files, "source")
    has_matrix = (folder / "matrix.csv").is_file()
    if len(mixes) > 1:
        raise InputError(f"Both {mixes[0].name} and {mixes[1].name} could be the mix. Remove one.")
    if not mixes or not (images or (sources and has_matrix)):
        missing = "mix" if not mixes else "matrix.csv" if sources else "image_1 or source_1"
        raise InputError(f"There is no {missing}. {LAYOUT}")
    if (count := len(images or sources)) > limits.MAX_SOURCES:
        raise InputError(f"There are {count} sources; the limit is {limits.MAX_SOURCES}. Join some.")
    mixtures, rate = read_audio(mixes[0], max_values=limits.MAX_CASE_VALUES // count)
    limits.check_channels(len(mixtures), mixes[0].name)

    signals = _beside(mixtures, rate, images or sources, (len(mixtures),) if images else (1,))
    matrix = None
    if has_matrix:
        matrix = as_matrix(read_matrix(folder / "matrix.csv"), len(mixtures), len(signals))
    if images:
        case = Case(mixtures, rate, signals, matrix=matrix)
    else:
        assert matrix is not None
        case = Case(mixtures, rate, _panned(matrix, signals), signals[:, 0], matrix)
    _check_sum(case)
    return case


def read_outputs(folder: Path, case: Case) -> Array:
    """Another system's images (K, m, n), from files with the mix's channels or mono ones, in any order."""
    files = audio_files(folder)
    chosen = numbered(files, "image") or numbered(files, "stem") or numbered(files, "source")
    chosen = chosen or [path for path in files if path.stem.lower() not in NOT_ESTIMATES]
    if not chosen:
        raise InputError(f"{folder} holds no outputs. Put one audio file a source there.")
    limits.check_source_count(len(chosen))
    limits.check_memory(len(chosen) * case.mixtures.nbytes, "These outputs")
    signals = _beside(case.mixtures, case.sample_rate, chosen, (len(case.mixtures), 1))
    if signals.shape[1] > 1:
        return signals
    if (folder / "matrix.csv").is_file():
        return _panned(
            as_matrix(read_matrix(folder / "matrix.csv"), len(case.mixtures), len(signals)), signals
        )
    if case.matrix is not None:
        return _panned(fitted_gains(signals[:, 0], case.mixtures), signals)
    return fitted_filters(signals[:, 0], case.mixtures, case.sample_rate)


def _mixes(files: list[Path]) -> list[Path]:
    return [path for path in files if path.stem.lower() in MIX_NAMES]


def _panned(matrix: Array, sources: Array) -> Array:
    """(m, M) and (M, 1, n) -> images (M, m, n)."""
    return matrix.T[:, :, None].astype(np.float32) * sources


def _beside(mixtures: Array, rate: int, files: list[Path], channels: tuple[int, ...]) -> Array:
    """The files' sounds at the mixtures' rate and length, (files, one of `channels`, n)."""
    length, sounds = mixtures.shape[1], []
    for path in files:
        samples, own_rate = read_audio(path, max_values=limits.MAX_CASE_VALUES)
        if len(samples) not in channels:
            raise InputError(
                f"{path.name} must have {' or '.join(map(str, channels))} channels, not {len(samples)}. "
                "An image has the mix's channels, and a source is mono."
            )
        if abs(samples.shape[1] / own_rate - length / rate) > LOSSY_SLACK_SECONDS:
            raise InputError(
                f"{path.name} lasts {samples.shape[1] / own_rate:.2f} s and the mix {length / rate:.2f} s. "
                "Cut them to one length."
            )
        samples = resampled(samples, own_rate, rate)[:, :length]
        sounds.append(np.pad(samples, [(0, 0), (0, length - samples.shape[1])]))
        channels = (len(samples),)  # the others must be like the first
    return np.array(sounds)


def _check_sum(case: Case) -> None:
    """SDR forgives no gain, so a truth that isn't the mix's would give wrong scores and no sign of it."""
    heard, total = fitting_excerpt(np.array([case.mixtures, case.images.sum(axis=0)])).astype(float)
    if not total.any():
        raise InputError("Every reference is silent, so there is nothing to score against.")
    gain = np.sum(heard * total) / np.sum(total**2)
    if abs(gain - 1) > GAIN_SLACK:
        raise InputError(
            f"The references don't add up to the mix, which holds {gain:.2f} times their sum. Check that "
            "they are this mix's, in step with it, and that no file was normalised on its own."
        )

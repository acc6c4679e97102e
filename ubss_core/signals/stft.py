"""The two domains that separators work in: the STFT (2009, eq. 6) and plain samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft

from ubss_core.base import limits
from ubss_core.base.arrays import Array
from ubss_core.base.defaults import PAPER_WINDOW_MS
from ubss_core.base.errors import InputError

# NumPy's, since scipy.signal takes half a second to import
WINDOW_FUNCTIONS = {"hann": np.hanning, "hamming": np.hamming, "blackman": np.blackman}
WINDOWS = tuple(WINDOW_FUNCTIONS)
OVERLAPS = (0.5, 0.75)


@dataclass(frozen=True)
class Stft:
    """A short-time Fourier transform with an exact inverse, for signals of any length.

    It is scaled so that unit-variance white noise gives real and imaginary parts of unit variance.
    float32 input gives complex64 and back.
    """

    size: int = 512
    hop: int = 256
    window: str = "hann"

    @classmethod
    def of(
        cls,
        sample_rate: float,
        window_ms: float = PAPER_WINDOW_MS,
        overlap: float = 0.5,
        window: str = "hann",
    ) -> "Stft":
        """The STFT whose window is nearest `window_ms` among the sizes that transform quickly."""
        if not limits.MIN_WINDOW_MS <= window_ms <= limits.MAX_WINDOW_MS:
            raise InputError(
                f"A window lasts {limits.MIN_WINDOW_MS} to {limits.MAX_WINDOW_MS} ms, not {window_ms:g}.",
                "window_ms",
            )
        if overlap not in OVERLAPS:
            raise InputError(f"The overlap must be one of {OVERLAPS}, not {overlap}.", "overlap")
        if window not in WINDOWS:
            raise InputError(f"Unknown window {window!r}. Choose from {', '.join(WINDOWS)}.", "window")
        size = 4 * fft.next_fast_len(round(sample_rate * window_ms / 4000), real=True)
        return cls(size, round(size * (1 - overlap)), window)

    def __post_init__(self) -> None:
        if self.hop < 1 or self.size % self.hop or self.size < 2 * self.hop:
            raise InputError(f"A hop of {self.hop} must go into the window of {self.size} two or more times.")

    @property
    def taper(self) -> Array:
        """The scaled periodic window, (size,)."""
        return _scaled_window(self.window, self.size)

    def forward(self, signals: Array) -> Array:
        """(..., samples) -> complex (..., bins, frames), C-contiguous."""
        lead = self.size - self.hop  # every sample lies under the same number of frames
        padding = [(0, 0)] * (signals.ndim - 1) + [(lead, lead + -signals.shape[-1] % self.hop)]
        padded = np.pad(np.ascontiguousarray(signals), padding)  # audio files come interleaved
        frames = np.lib.stride_tricks.sliding_window_view(padded, self.size, axis=-1)
        taper = self.taper.astype(np.result_type(signals, np.float32))
        return np.ascontiguousarray(fft.rfft(frames[..., :: self.hop, :] * taper).swapaxes(-1, -2))

    def inverse(self, coefficients: Array, length: int) -> Array:
        """Complex (..., bins, frames) -> (..., length), by least-squares overlap-add."""
        frames = fft.irfft(coefficients.swapaxes(-1, -2), self.size)
        taper = self.taper.reshape(-1, self.hop)
        frames *= (taper / np.sum(taper**2, axis=0)).ravel().astype(frames.dtype)
        *leading, n_frames, _ = frames.shape
        shifts = len(taper)
        pieces = frames.reshape(*leading, n_frames, shifts, self.hop)
        summed = pieces[..., shifts - 1 :, 0, :].copy()
        for shift in range(1, shifts):
            summed += pieces[..., shifts - 1 - shift : n_frames - shift, shift, :]
        return summed.reshape(*leading, -1)[..., :length]

    def frequencies(self, sample_rate: float) -> Array:
        """Each bin's centre in Hz, (bins,)."""
        return fft.rfftfreq(self.size, 1 / sample_rate)

    def times(self, n_frames: int, sample_rate: float) -> Array:
        """Each frame's centre in seconds, (frames,)."""
        return ((np.arange(n_frames) + 1) * self.hop - self.size / 2) / sample_rate


class SineStft(Stft):
    """At half overlap a sine window makes a tight frame, and it resolves harmonics better than Hann's."""

    @property
    def taper(self) -> Array:
        return _scaled_window("sine", self.size)


@lru_cache(64)
def _scaled_window(name: str, size: int) -> Array:
    if name == "sine":
        taper = np.sin(np.pi * (np.arange(size) + 0.5) / size)
    else:
        taper = WINDOW_FUNCTIONS[name](size + 1)[:-1]  # periodic
    taper *= np.sqrt(2 / np.sum(taper**2))
    taper.flags.writeable = False  # it is shared
    return taper


@dataclass(frozen=True)
class Samples:
    """The time domain, shaped like an STFT with one real bin."""

    size: int = 1
    hop: int = 1

    def forward(self, signals: Array) -> Array:
        """(..., samples) -> (..., 1, samples)."""
        return signals[..., None, :]

    def inverse(self, coefficients: Array, length: int) -> Array:
        """(..., 1, samples) -> (..., length)."""
        return coefficients[..., 0, :length]


Transform = Stft | Samples


def real_points(coefficients: Array) -> Array:
    """(rows, ...) -> real (rows, points), with real and imaginary parts as separate points."""
    return np.ascontiguousarray(coefficients).view(coefficients.real.dtype).reshape(len(coefficients), -1)


def solve_real(solve: Callable[[Array], Array], coefficients: Array) -> Array:
    """Apply `solve`, real (m, points) -> (M, points), to coefficients (m, ...), giving (M, ...)."""
    points = real_points(coefficients)
    solved = np.ascontiguousarray(solve(points), dtype=points.dtype)
    return solved.view(coefficients.dtype).reshape(len(solved), *coefficients.shape[1:])

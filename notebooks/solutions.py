"""One answer to each homework, for the teacher. Paste a function over the notebook's own."""

from itertools import combinations

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter


def solve(points, mixing):
    n_channels, n_sources = mixing.shape
    best, lowest = np.zeros((n_sources, points.shape[1])), np.full(points.shape[1], np.inf)
    for columns in map(list, combinations(range(n_sources), n_channels)):
        answer = np.zeros_like(best)
        answer[columns] = np.linalg.solve(mixing[:, columns], points)
        cost = np.abs(answer).sum(axis=0)
        best, lowest = np.where(cost < lowest, answer, best), np.minimum(cost, lowest)
    return best


def is_single(points):
    strongest = points[np.abs(points).argmax(axis=0), np.arange(points.shape[1])]
    return np.linalg.norm((points / strongest).imag, axis=0) < 0.01


def find_peaks(first, second, omega, n_sources):
    first, second, omega = first[1:], second[1:], omega[1:]  # 0 Hz has no phase to read
    ratio = (second + 1e-12) / (first + 1e-12)
    levels, delays = np.log(np.abs(ratio)), -np.angle(ratio) / omega
    level_edges, delay_edges = np.linspace(-1, 1, 51), np.linspace(-2, 2, 51)
    weights = np.abs(first * second).ravel()
    counts = np.histogram2d(levels.ravel(), delays.ravel(), [level_edges, delay_edges], weights=weights)[0]
    smooth = gaussian_filter(counts, 1)
    peaks = np.where(smooth == maximum_filter(smooth, 5), smooth, 0)
    rows, columns = np.unravel_index(np.argsort(peaks, axis=None)[-n_sources:], peaks.shape)
    level_centres, delay_centres = ((edges[1:] + edges[:-1]) / 2 for edges in (level_edges, delay_edges))
    return np.exp(level_centres[rows]), delay_centres[columns]


def assign(first, second, omega, gains, delays):
    errors = [
        np.abs(gain * np.exp(-1j * omega * delay) * first - second) ** 2 / (1 + gain**2)
        for gain, delay in zip(gains, delays, strict=True)
    ]
    return np.argmin(errors, axis=0)

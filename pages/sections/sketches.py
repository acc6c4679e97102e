"""Sketches of the three stages, as SVG, so that the first screen waits for no plotting library."""

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.plots.colours import COLOURS, NEUTRAL


def _svg(shapes: list[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-180 -45 360 90">{"".join(shapes)}</svg>'


def _line(x: Array, y: Array, colour: str) -> str:
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'


def _detect() -> str:
    rng = np.random.default_rng(0)
    dots = [(x, y, NEUTRAL) for x, y in rng.normal(0, (38, 15), (130, 2))]
    for colour, (x, y) in zip(COLOURS, ((150, -14), (85, -40), (-60, -40), (140, 26)), strict=False):
        dots += [(t * x, t * y, colour) for t in rng.uniform(-1, 1, 40)]
    return _svg([f'<circle cx="{x:.1f}" cy="{y:.1f}" r="1.7" fill="{colour}"/>' for x, y, colour in dots])


def _learn() -> str:
    x = np.linspace(-42, 42, 85)
    shapes = zip(COLOURS, (0.6, 1, 2, 6), (78, 66, 50, 38), (10, 13, 20, 28), strict=False)
    return _svg(
        [
            _line(x - 132 + 88 * i, 38 - height * np.exp(-(np.abs(x / width) ** power)), colour)
            for i, (colour, power, height, width) in enumerate(shapes)
        ]
    )


def _separate() -> str:
    t = np.linspace(0, 1, 200)
    waves = [np.sin(t * (45 + 17 * i)) * np.sin(t * (5 + 2 * i) + i) ** 2 for i in range(4)]
    lines = [_line(140 * t - 175, 11 * np.sum(waves, axis=0), NEUTRAL)]
    lines.append(_line(np.array([-20, 10, 3, 10, 3]), np.array([0, 0, -6, 0, 6]), NEUTRAL))
    return _svg(
        lines + [_line(25 + 150 * t, 22 * i - 33 + 9 * wave, COLOURS[i]) for i, wave in enumerate(waves)]
    )


SKETCHES = {"detect": _detect(), "learn": _learn(), "separate": _separate()}

"""A regression with one hidden layer, stored as JSON. tools/training fits them."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from ubss_core.base.arrays import Array
from ubss_core.base.paths import ASSETS

FOLDER = ASSETS / "models"


@dataclass(frozen=True)
class Regression:
    lowest: Array  # (measures,): it isn't trusted beyond the range that it was fitted on
    highest: Array
    hidden_weights: Array  # (measures, units)
    hidden_biases: Array  # (units,)
    weights: Array  # (units,)
    bias: Array  # ()

    def predict(self, measures: Array) -> Array:
        """(N, measures) -> (N,)."""
        inside = np.clip(measures, self.lowest, self.highest)
        return np.tanh(inside @ self.hidden_weights + self.hidden_biases) @ self.weights + self.bias


@cache
def load_regression(name: str) -> Regression:
    stored = json.loads((FOLDER / f"{name}.json").read_text())
    return Regression(**{field: np.array(values) for field, values in stored.items()})

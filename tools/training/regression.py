"""Fit the small regressions that count sources and predict a result's quality."""

import json
import warnings
from collections.abc import Iterable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from ubss_core.base.arrays import Array
from ubss_core.base.regression import FOLDER, load_regression

MEMBERS = 4  # the mean of several small fits is steadier than one large one
ITERATIONS = 400
DIGITS = 4


def joined(examples: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Several recordings' measures (N, k) and answers (N,), as one pair."""
    measures, answers = zip(*examples, strict=True)
    return np.vstack(measures), np.concatenate(answers)


def fit(name: str, measures: Array, answers: Array, penalty: float, units: int = 10) -> None:
    """Store a regression from measures (N, k) to answers (N,), or to their log odds if they are boolean."""
    lowest, highest = np.quantile(measures, [0.001, 0.999], axis=0)
    inside = measures.clip(lowest, highest)
    mean, spread = inside.mean(axis=0), inside.std(axis=0) + 1e-6
    kind = MLPClassifier if answers.dtype == bool else MLPRegressor
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        members = [
            kind(
                hidden_layer_sizes=[units], activation="tanh", solver="lbfgs",
                alpha=penalty, max_iter=ITERATIONS, random_state=seed,
            ).fit((inside - mean) / spread, answers)
            for seed in range(MEMBERS)
        ]  # fmt: skip
    hidden = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    fields = {
        "lowest": lowest,
        "highest": highest,
        "hidden_weights": hidden,
        "hidden_biases": np.hstack([member.intercepts_[0] for member in members]) - mean @ hidden,
        "weights": np.hstack([member.coefs_[1].ravel() for member in members]) / MEMBERS,
        "bias": np.mean([member.intercepts_[1] for member in members]),
    }
    stored = {field: values.round(DIGITS).tolist() for field, values in fields.items()}
    (FOLDER / f"{name}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")
    load_regression.cache_clear()

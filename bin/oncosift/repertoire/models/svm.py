"""``svm``: the paper's RBF SVM on Kidera factors, approximated with random Fourier features.

The exact fit grows faster than the square of the rows, and its support vectors would put patients' sequences
in the saved model. Rahimi and Recht (2007), Random features for large-scale kernel machines.
"""

from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from oncosift.repertoire.models.base import Choice, Context, SequenceModel
from oncosift.repertoire.models.linear import apply_linear, fit_linear, fit_standardised, squared_hinge
from oncosift.repertoire.residues import CDRS, fixed_length, kidera_vectors, score_in_blocks
from oncosift.repertoire.training import TrainingData

_WAVES = 512  # Each gives a sine and a cosine.


class KernelSvm(SequenceModel):
    description = "Support vector machine on the CDRs"
    default = False
    needs = ("junction_aa",)
    reads = CDRS

    @classmethod
    def candidates(cls, data: TrainingData, context: Context) -> list[Choice]:
        method = {"random_fourier_features": 2 * _WAVES, "most_rows": context.settings.comparator_rows}
        grid = product((1, 10, 100, 1000), (1e-2, 1e-3, 1e-4, 1e-5))
        return [{"C": cost, "gamma": gamma, **method} for cost, gamma in grid]

    @classmethod
    def fit(cls, data: TrainingData, choice: Choice, context: Context, start: Self | None = None) -> Self:
        data = data.at_most(choice["most_rows"], context.seed)
        vectors = kidera_vectors(fixed_length(data.features))
        waves = np.random.default_rng(context.seed).standard_normal((vectors.shape[1], _WAVES), np.float32)
        waves *= np.sqrt(2 * choice["gamma"])
        matrix = _features(vectors, waves)
        mean = matrix.mean(axis=0)
        matrix -= mean
        fitted = fit_linear(matrix, data.labels, data.weights, 1 / choice["C"], squared_hinge, steps=50)
        # Platt's scaling turns the margin into log-odds.
        slope, intercept = fit_standardised(apply_linear(fitted, matrix)[:, None], data.labels, data.weights)
        fitted *= slope
        fitted[-1] += intercept - fitted[:-1] @ mean
        return cls({"waves": waves, "coefficients": fitted})

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        def score_block(block: np.ndarray) -> np.ndarray:
            matrix = _features(kidera_vectors(block), self.arrays["waves"])
            return apply_linear(self.arrays["coefficients"], matrix)

        return score_in_blocks(fixed_length(rows), score_block)


def _features(vectors: np.ndarray, waves: np.ndarray) -> np.ndarray:
    phases = vectors @ waves
    return np.hstack([np.sin(phases), np.cos(phases)]) / np.float32(np.sqrt(waves.shape[1]))

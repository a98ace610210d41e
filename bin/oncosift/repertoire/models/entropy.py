"""``entropy``: logistic regression on a sample's clonal entropy."""

from typing import Self

import numpy as np
import pandas as pd

from oncosift.repertoire.models.base import Choice, Context, DrawnSample, SampleModel
from oncosift.repertoire.models.linear import apply_linear, fit_standardised
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import Snippets


class Entropy(SampleModel):
    description = "Clonal diversity"
    needs = reads = ("entropy",)

    @classmethod
    def describe(cls, sample: DrawnSample, settings: Snippets) -> dict[str, object]:
        return {"entropy": sample.clonal_entropy}

    @classmethod
    def fit(cls, data: TrainingData, choice: Choice, context: Context, start: Self | None = None) -> Self:
        entropy, labels = data.samples[["entropy"]].to_numpy(float), data.samples["label"].to_numpy()
        return cls({"coefficients": fit_standardised(entropy, labels, data.sample_weights)})

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        return apply_linear(self.arrays["coefficients"], rows[["entropy"]].to_numpy(float))

    def drivers(self) -> dict[str, float]:
        return {"clonal entropy": self.arrays["coefficients"][0]}

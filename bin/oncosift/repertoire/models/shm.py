"""``shm``: a linear SVM on the mutations in framework and CDR, or on their total if that is all there is."""

from typing import Self

import numpy as np
import pandas as pd

from oncosift.repertoire.columns import MUTATIONS
from oncosift.repertoire.models.base import Choice, Context, Model
from oncosift.repertoire.models.linear import apply_linear, calibrate, fit_standardised, squared_hinge
from oncosift.repertoire.training import Training


class Mutations(Model):
    needs = ("mut_total",)
    reads = MUTATIONS

    @classmethod
    def fit(cls, data: Training, choice: Choice, context: Context, start: Self | None = None) -> Self:
        names = ["mut_fr", "mut_cdr"] if {"mut_fr", "mut_cdr"} <= set(data.rows) else ["mut_total"]
        # Few combinations of counts exist, so each is fitted once with the weight of all its rows.
        cells = data.rows.groupby([*names, "label"], as_index=False)["weight"].sum()
        problem = cells[names].to_numpy(float), cells["label"].to_numpy(), cells["weight"].to_numpy()
        fitted = calibrate(fit_standardised(*problem, squared_hinge), *problem)
        return cls({"columns": np.array(names), "coefficients": fitted})

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        return apply_linear(self.arrays["coefficients"], rows[self.arrays["columns"]].to_numpy(float))

    def drivers(self) -> dict[str, float]:
        return dict(zip(self.arrays["columns"], self.arrays["coefficients"][:-1], strict=True))

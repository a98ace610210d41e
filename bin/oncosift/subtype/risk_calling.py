"""A model's risk score for new samples that have a subtype: each one alone, or a cohort within itself."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.subtype.calling import BATCH, SPARSE, standardised_together
from oncosift.subtype.model import RiskModel, SubtypeModel
from oncosift.subtype.panel import Measured

_LARGEST_BATCH_SHIFT = 0.2  # in the log hazard ratio


class Scored(NamedTuple):
    """Both are indexed by sample. ``withheld`` has the reason why ``risk`` is NaN, or ""."""

    risk: pd.Series
    withheld: pd.Series


def score_alone(model: SubtypeModel, risk: RiskModel, values: pd.DataFrame, batches: pd.Series) -> Scored:
    """A sample of unknown batch is scored only if no training batch's offsets would move its score much."""
    score = risk.score

    def scores(matrix: np.ndarray, batch: np.ndarray) -> np.ndarray:
        samples = Measured(
            matrix, batch, risk.offsets, model.scale == "counts", score.panel.scaling.fills_low
        )
        return score.predict(score.panel.standardise(samples))

    matrix, batch = values.to_numpy(), model.batch_numbers(batches.reindex(values.index))
    found, shift, unknown = scores(matrix, batch), np.zeros(len(values)), batch < 0
    for number in range(len(model.batches)) if unknown.any() else ():
        supposed = scores(matrix[unknown], np.full(unknown.sum(), number))
        shift[unknown] = np.maximum(shift[unknown], np.abs(supposed - found[unknown]))
    faults = [risk.lacks_features(matrix, model.rules), shift > _LARGEST_BATCH_SHIFT]
    return _scored(found, np.select(faults, [SPARSE, BATCH], ""), values.index)


def score_together(
    model: SubtypeModel, risk: RiskModel, values: pd.DataFrame, kind: str, batches: pd.Series
) -> Scored:
    """Standardise the samples among themselves, as a validation cohort is."""
    usable = ~risk.lacks_features(values.to_numpy(), model.rules)
    if usable.sum() < model.rules.rescale_samples:
        return _scored(np.zeros(len(values)), np.full(len(values), SPARSE), values.index)
    panel, samples = standardised_together(risk.score.panel, values, kind, batches, usable)
    return _scored(risk.score.predict(panel.standardise(samples)), np.where(usable, "", SPARSE), values.index)


def _scored(risk: np.ndarray, withheld: np.ndarray, samples: pd.Index) -> Scored:
    return Scored(pd.Series(risk, samples).where(withheld == ""), pd.Series(withheld, samples))

"""What a predictor is, and its cross-fitting in the held-out folds."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from oncosift.model_folder import Arrays
from oncosift.settings.subtype import ClassificationSettings
from oncosift.subtype.panel import Panel
from oncosift.subtype.split import Split


@dataclass(frozen=True)
class Predictor(ABC):
    """It reads the ``features`` that it chose, as z-scores on their ``panel``."""

    features: list[str]
    panel: Panel

    @classmethod
    @abstractmethod
    def fit(cls, split: Split, labels: np.ndarray, settings: ClassificationSettings) -> Self:
        """Learn from the split's own samples: their values, their survival and their subtypes' ``labels``."""

    @abstractmethod
    def predict(self, z: np.ndarray) -> np.ndarray:
        """A row for each sample, from its z-scores on the panel."""

    @abstractmethod
    def saved(self) -> tuple[dict[str, Any], dict[str, Arrays]]:
        """What it adds to the content and the parts of a ``SavedModel``."""

    @classmethod
    @abstractmethod
    def from_saved(cls, content: dict[str, Any], parts: dict[str, Arrays]) -> Self:
        """The inverse of ``saved``."""

    @classmethod
    def cross_fit(cls, fold: Split, labels: np.ndarray, settings: ClassificationSettings) -> np.ndarray:
        """The predictions for a fold's held-out samples, from a fit without them."""
        fitted = cls.fit(fold, labels, settings)
        columns = pd.Index(fold.candidates).get_indexer(fitted.features)
        return fitted.predict(standardise_new(fold, columns, fitted.panel))


def standardise_new(split: Split, columns: np.ndarray, panel: Panel) -> np.ndarray:
    """The z-scores of the split's new samples: on the panel, or among themselves if they are off scale."""
    new = split.new.columns(columns)
    if split.new_rescaled:
        panel = panel.refit(new)
    return panel.standardise(new)

"""The predictor that calls subtypes from markers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.model_folder import Arrays
from oncosift.settings.subtype import ClassificationSettings
from oncosift.subtype.classifiers.arrays import probabilities
from oncosift.subtype.panel import Panel
from oncosift.subtype.predictors.base import Predictor
from oncosift.subtype.scaling import Scaling
from oncosift.subtype.split import Split


@dataclass(frozen=True)
class SubtypeCaller(Predictor):
    """``markers`` are places among the features: all of them, except in a model of format 1."""

    markers: np.ndarray
    classifier: str
    arrays: Arrays
    k: int

    @classmethod
    def fit(cls, split: Split, labels: np.ndarray, settings: ClassificationSettings) -> Self:
        """Fit ``--heldout_classifier`` with no search. The final fit is ``classifiers.search``'s."""
        from oncosift.subtype.classifiers.fitting import CLASSIFIERS
        from oncosift.subtype.markers import marker_panel

        markers, panel, z = marker_panel(split, labels, np.ones(len(labels), bool), settings)
        name = settings.heldout_classifier
        fit, grid = CLASSIFIERS[name]
        arrays = fit(z, labels, derive_seed(settings.seed, name, split.name), **grid[0])
        features = split.candidates[markers.columns].tolist()
        return cls(features, panel, np.arange(len(features)), name, arrays, int(labels.max()) + 1)

    def predict(self, z: np.ndarray) -> np.ndarray:
        """Each subtype's probability."""
        return probabilities(self.classifier, self.arrays, z[:, self.markers], self.k)

    def saved(self) -> tuple[dict[str, Any], dict[str, Arrays]]:
        markers = [self.features[place] for place in self.markers]
        content = {"k": self.k, "classifier": self.classifier, "markers": markers, "features": self.features}
        return content, {
            "scaling": self.panel.scaling.arrays(),
            "panel": {"depth": self.panel.depth, "unusual": self.panel.unusual},
            "classifier": self.arrays,
            **self.panel.saved_others(""),
        }

    @classmethod
    def from_saved(cls, content: dict[str, Any], parts: dict[str, Arrays]) -> Self:
        return cls(
            features=content["features"],
            panel=Panel(
                Scaling(**parts["scaling"]), parts["panel"]["depth"], parts["panel"]["unusual"]
            ).with_others(parts, ""),
            markers=pd.Index(content["features"]).get_indexer(content["markers"]),
            classifier=content["classifier"],
            arrays=parts["classifier"],
            k=content["k"],
        )

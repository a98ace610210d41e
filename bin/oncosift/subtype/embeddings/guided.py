"""An embedding that survival guides: the risk score, whose levels become the subtypes."""

from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.predictors.risk import MOST_FEATURES, RiskScore
from oncosift.subtype.split import Split


class Guided(Embedding):
    method = "guided"
    default_size = (MOST_FEATURES,)
    sees_survival = True

    def describe(self, members: int, training: Training) -> str:
        if self.size == self.default_size:
            return "Samples were clustered on the risk score."
        return f"Samples were clustered on a risk score of the {self.size_text} most prognostic features."

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        """Clustering the features themselves would follow their variance, prognostic or not."""
        score = RiskScore.learn(split, self.size[0])
        if not score.weights.any():
            return [principal_components(split.z, 1)] * len(seeds)
        risk = score.predict(score.panel.standardise(split.own.columns(split.eligible)))
        return [(risk / risk.std())[:, None]] * len(seeds)

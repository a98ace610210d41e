"""An embedding that survival guides: one risk score, from the features with the highest Cox scores."""

from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.stats.cox_screen import cox_scores
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split

_PENALTY = (
    20  # for each feature; fixed, since tuning it on a few dozen events adds more noise than it removes
)


class Guided(Embedding):
    method = "guided"
    default_size = (100,)
    sees_survival = True

    def describe(self, members: int, training: Training) -> str:
        return (
            f"Samples were clustered on a risk score: one step of a ridge Cox model of the {self.size_text} "
            "features with the highest Cox scores."
        )

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        """Clustering the features themselves would follow their variance, prognostic or not.

        The ridge step keeps a large group of correlated features from outvoting a small one.
        """
        scores = cox_scores(split.z, split.survival)
        if not scores.any():
            return [principal_components(split.z, 1)] * len(seeds)
        top = np.argsort(-np.abs(scores), kind="stable")[: self.size[0]]
        z = split.z[:, top].astype(float)
        risk = z @ np.linalg.solve(z.T @ z + _PENALTY * len(top) * np.eye(len(top)), scores[top])
        return [(risk / risk.std())[:, None]] * len(seeds)

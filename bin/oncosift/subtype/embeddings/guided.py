"""An embedding that survival guides."""

from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.stats.cox_screen import cox_scores
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split


class Guided(Embedding):
    method = "guided"
    default_size = (100,)
    sees_survival = True

    def describe(self, members: int, training: Training) -> str:
        return f"Samples were clustered on the {self.size_text} features with the highest Cox scores."

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        top = np.argsort(-np.abs(cox_scores(split.z, split.survival)), kind="stable")[: self.size[0]]
        return [principal_components(split.z[:, top], 10)] * len(seeds)

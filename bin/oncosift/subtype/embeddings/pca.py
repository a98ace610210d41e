"""Principal components of the z-scores."""

from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split


class Pca(Embedding):
    method = "pca"
    default_size = (10,)

    def describe(self, members: int, training: Training) -> str:
        return f"Samples were clustered on the top {self.size_text} principal components of the z-scores."

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        return [principal_components(split.z, self.size[0])] * len(seeds)

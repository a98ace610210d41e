"""Principal components."""

from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split


class Pca(Embedding):
    method = "pca"
    default_size = (15,)

    def describe(self, members: int, training: Training) -> str:
        return f"Samples were clustered on the top {self.size_text} principal components."

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        return [principal_components(split.values, self.size[0])] * len(seeds)

"""UMAP (McInnes et al. 2018)."""

import warnings
from collections.abc import Sequence

import numpy as np

from oncosift.settings.subtype import Training
from oncosift.stats.components import distances, principal_components
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split

_NEIGHBOURS = 15


class Umap(Embedding):
    method = "umap"
    default_size = (10,)

    def describe(self, members: int, training: Training) -> str:
        return f"Samples were clustered on {self.size_text} UMAP dimensions, from {_NEIGHBOURS} neighbours."

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        from umap import UMAP

        # Exact neighbours and a start from principal components spare UMAP's slowest compilations.
        apart = distances(split.values)
        np.fill_diagonal(apart, -1)
        nearest = np.argsort(apart, axis=1, kind="stable")[:, : min(_NEIGHBOURS, len(apart) - 1)]
        neighbours = nearest, np.take_along_axis(apart, nearest, axis=1).clip(0)
        components = principal_components(split.values, self.size[0])
        embeddings = []
        for seed in seeds:
            start = np.random.default_rng(seed).normal(size=(len(apart), self.size[0])).astype(np.float32)
            start[:, : components.shape[1]] = components
            model = UMAP(
                n_neighbors=nearest.shape[1],
                n_components=self.size[0],
                precomputed_knn=neighbours,
                init=start,
                random_state=seed,
                n_jobs=1,
                compatibility_layout=True,
            )
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", r"precomputed_knn\[2\]")
                embeddings.append(model.fit_transform(split.values))
        return embeddings

"""From a split's embeddings to subtypes: consensus, labels in order of prognosis, and the choice of k."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed
from oncosift.settings.subtype import ClusteringSettings, Consensus, ConsensusStage
from oncosift.stats import consensus
from oncosift.stats.components import distances
from oncosift.stats.constants import ALPHA
from oncosift.stats.kmeans import kmeans
from oncosift.stats.survival import Survival, logrank
from oncosift.subtype.confounding import confounding_table
from oncosift.subtype.records import Clusters
from oncosift.subtype.split import Split

_BULK = 0.9


@dataclass(frozen=True)
class Subtypes:
    """The consensus matrix and the labels at each k tried, and the k chosen, with a sentence on why."""

    matrices: dict[int, np.ndarray]
    labels: dict[int, np.ndarray]
    k: int
    reason: str

    @property
    def chosen(self) -> np.ndarray:
        return self.labels[self.k]


def cluster(
    points: Mapping[str, np.ndarray],
    splits: Sequence[Split],
    settings: ConsensusStage,
    embedding: str,
    method: str,
    saw_survival: bool,
) -> Clusters:
    """The subtypes of the whole set and of each fold's training samples, from ``Embedding.points``."""

    def fits(split: Split) -> list[np.ndarray]:
        return [points[name] for name in sorted(points) if name.startswith(f"{split.name}.")]

    whole, *folds = splits
    fold_tables = []
    for split in folds:
        found = find_subtypes(fits(split), split, settings)
        columns = {"fold": split.fold, "k": found.k, "sample": split.samples, "label": found.chosen}
        fold_tables.append(pd.DataFrame(columns))
    subtypes = find_subtypes(fits(whole), whole, settings, every_k=True)
    return Clusters(
        embedding=embedding,
        method=method,
        saw_survival=saw_survival,
        k=subtypes.k,
        k_reason=subtypes.reason,
        k_saw_survival=settings.k is None and settings.choose_k == "survival",
        matrices=np.array(list(subtypes.matrices.values()), np.float16),
        confounding=confounding_table(subtypes.chosen, whole, settings),
        folds=pd.concat(fold_tables, ignore_index=True),
        **_describe(subtypes, fits(whole), whole.samples),
    )


def find_subtypes(
    embeddings: Sequence[np.ndarray], split: Split, settings: ClusteringSettings, every_k: bool = False
) -> Subtypes:
    """Cluster at each k and choose one. With ``--k``, the others are tried only for ``every_k``."""
    ks = list(range(2, max(settings.max_k, settings.k or 0) + 1))
    if settings.k and not every_k:
        ks = [settings.k]
    seed = derive_seed(settings.seed, "consensus", split.name)
    if settings.outlier_reach:
        embeddings = [_draw_in(points, settings.outlier_reach) for points in embeddings]
    stack = consensus.consensus_matrices(embeddings, ks, settings.resamples, settings.resample_share, seed)
    matrices = dict(zip(ks, stack, strict=True))
    labels = {k: _by_prognosis(_cut(matrix, k, settings), split.survival) for k, matrix in matrices.items()}
    return Subtypes(matrices, labels, *_choose_k(matrices, labels, split.survival, settings))


def _draw_in(points: np.ndarray, reach: float) -> np.ndarray:
    """Limit the distance from the centre, or k-means would spend its clusters on a few wild samples."""
    centred = points - np.median(points, axis=0)
    radii = np.linalg.norm(centred, axis=1, keepdims=True)
    limit = reach * np.quantile(radii, _BULK)
    return centred * (limit / radii.clip(limit)) if limit else centred


def _cut(matrix: np.ndarray, k: int, settings: ClusteringSettings) -> np.ndarray:
    if settings.final_labels == "kmeans":
        return kmeans(matrix, k, np.random.default_rng(derive_seed(settings.seed, "labels", k)))
    from scipy.cluster.hierarchy import average, cut_tree

    return cut_tree(average(1 - matrix[np.triu_indices(len(matrix), 1)]), k)[:, 0]


def _by_prognosis(clusters: np.ndarray, survival: Survival) -> np.ndarray:
    """Renumber by observed over expected events, and where that is tied by size, the largest first."""
    test = logrank(clusters, survival)
    risk = np.divide(test.observed, test.expected, out=np.ones(len(test.groups)), where=test.expected > 0)
    return np.argsort(np.lexsort((-np.bincount(clusters), risk)))[clusters]


def _choose_k(
    matrices: dict[int, np.ndarray], labels: dict[int, np.ndarray], survival: Survival, settings: Consensus
) -> tuple[int, str]:
    if settings.k:
        return settings.k, f"k = {settings.k} was set with --k."
    fewest = max(settings.min_subtype_size, int(np.ceil(settings.min_subtype_share * len(survival))))
    smallest = {k: np.bincount(found).min() for k, found in labels.items()}
    allowed = [k for k in labels if smallest[k] >= fewest]
    if not allowed:
        k = max(smallest, key=smallest.__getitem__)
        return k, f"Every k leaves a cluster of under {fewest} samples; k = {k} has the largest smallest one."
    if settings.choose_k == "survival":
        prognostic = [k for k in allowed if logrank(labels[k], survival).p_value < ALPHA]
        k = max(prognostic or allowed, key=lambda k: consensus.silhouettes(1 - matrices[k], labels[k]).mean())
        among = "among those with" if prognostic else "and no k has"
        return k, f"k = {k} has the highest silhouette {among} a log-rank p under {ALPHA}."
    pac = {k: consensus.pac(matrices[k]) for k in allowed}
    k = max(k for k in allowed if pac[k] <= min(pac.values()) + settings.pac_tolerance)
    return k, (
        f"k = {k} was chosen without regard to survival, as the largest k with a PAC within "
        f"{settings.pac_tolerance:g} of the least and no cluster of under {fewest} samples."
    )


def _describe(subtypes: Subtypes, embeddings: Sequence[np.ndarray], samples: np.ndarray) -> dict[str, Any]:
    """The ``scores``, ``cdf`` and ``members`` tables of ``Clusters``."""
    apart = reduce(np.add, map(distances, embeddings))
    scores, cdf, members = [], [], []
    for k, matrix in subtypes.matrices.items():
        labels = subtypes.labels[k]
        widths = consensus.silhouettes(1 - matrix, labels)
        scores.append(
            {
                "k": k,
                "pac": consensus.pac(matrix),
                "area": consensus.cdf_area(matrix),
                "silhouette": widths.mean(),
                "silhouette_embedding": consensus.silhouettes(apart, labels).mean(),
                "smallest": np.bincount(labels).min(),
            }
        )
        grid, share = consensus.consensus_cdf(matrix)
        cdf.append(pd.DataFrame({"k": k, "consensus": grid, "share": share}))
        columns = {"label": labels, "confidence": consensus.confidence(matrix, labels), "silhouette": widths}
        members.append(pd.DataFrame({"k": k, "sample": samples, **columns}))
    table = pd.DataFrame(scores)
    table.insert(3, "delta_area", (table["area"].diff() / table["area"].shift()).fillna(table["area"]))
    return {
        "scores": table,
        "cdf": pd.concat(cdf, ignore_index=True),
        "members": pd.concat(members, ignore_index=True),
    }

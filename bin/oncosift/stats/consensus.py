"""Consensus clustering (Monti et al. 2003), and measures of a clustering."""

from collections.abc import Sequence

import numpy as np

from oncosift.stats.kmeans import kmeans_runs, shuffled_rows

_AMBIGUOUS = (0.1, 0.9)
_STEPS = 100


def consensus_matrices(
    embeddings: Sequence[np.ndarray], ks: Sequence[int], resamples: int, share: float, seed: int
) -> np.ndarray:
    """For each k, samples x samples: the times a pair was clustered together over the times it was drawn.

    Several embeddings of the same samples share the resamples equally.
    """
    rng = np.random.default_rng(seed)
    samples = len(embeddings[0])
    runs = -(-resamples // len(embeddings))
    rows = [shuffled_rows(rng, samples, runs)[:, : int(share * samples)] for _ in embeddings]
    matrices = np.empty((len(ks), samples, samples), np.float32)
    for matrix, k in zip(matrices, ks, strict=True):
        labels = np.vstack([kmeans_runs(*pair, k)[0] for pair in zip(embeddings, rows, strict=True)])
        matrix[:] = _times_both(np.vstack([labels == cluster for cluster in range(k)]))
    matrices /= _times_both(labels >= 0).clip(1)
    matrices[:, np.arange(samples), np.arange(samples)] = 1
    return matrices


def _times_both(flags: np.ndarray) -> np.ndarray:
    counts = flags.astype(np.float32)
    return counts.T @ counts


def _pairs(matrix: np.ndarray) -> np.ndarray:
    return matrix[np.tri(len(matrix), k=-1, dtype=bool)]


def pac(matrix: np.ndarray) -> float:
    """The proportion of ambiguous pairs, with a consensus from 0.1 to 0.9 (Senbabaoglu et al. 2014)."""
    pairs = _pairs(matrix)
    return float(np.mean((pairs > _AMBIGUOUS[0]) & (pairs <= _AMBIGUOUS[1])))


def consensus_cdf(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Consensus values from 0 to 1, and the share of pairs at or below each."""
    pairs = np.sort(_pairs(matrix))
    grid = np.linspace(0, 1, _STEPS + 1)
    return grid, np.searchsorted(pairs, grid.astype(np.float32), side="right") / len(pairs)


def cdf_area(matrix: np.ndarray) -> float:
    """The area under the consensus CDF, which is one less the mean consensus."""
    return 1 - float(_pairs(matrix).mean(dtype=float))


def _mean_by_cluster(matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Samples x clusters: a sample's mean entry with the cluster's other members, or 0 if there are none."""
    member = (labels[:, None] == np.arange(labels.max() + 1)).astype(matrix.dtype)
    totals = matrix @ member - matrix.diagonal()[:, None] * member
    return totals.astype(float) / (member.sum(axis=0) - member).clip(1)


def confidence(matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A sample's mean consensus with its own cluster, as a share of that with all the clusters."""
    means = _mean_by_cluster(matrix, labels)
    total = means.sum(axis=1)
    return np.divide(means[np.arange(len(labels)), labels], total, out=np.ones(len(labels)), where=total > 0)


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each sample's silhouette width (Rousseeuw 1987); 0 for one that is alone in its cluster."""
    means = _mean_by_cluster(distances, labels)
    own = labels[:, None] == np.arange(means.shape[1])
    inside, outside = means[own], np.where(own, np.inf, means).min(axis=1)
    widths = (outside - inside) / np.maximum(inside, outside).clip(1e-12)
    return np.where(np.bincount(labels)[labels] > 1, widths, 0)

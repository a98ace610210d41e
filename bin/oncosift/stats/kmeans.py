"""Many small k-means runs in one call, by Hartigan's method as in R's ``kmeans``."""

import numpy as np
from numba import njit

_MOST_PASSES = 30


def shuffled_rows(rng: np.random.Generator, samples: int, runs: int) -> np.ndarray:
    """Runs x samples: each row is a random order of the samples."""
    return rng.permuted(np.tile(np.arange(samples, dtype=np.int32), (runs, 1)), axis=1)


def kmeans_runs(points: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Cluster the points that each row of ``rows`` lists, starting from its first k as centres.

    Returns runs x samples of clusters, -1 where a sample was not drawn, and each run's within-cluster
    sum of squares. No cluster is empty.
    """
    if rows.shape[1] < k:
        raise ValueError(f"{rows.shape[1]} points cannot form {k} clusters")
    centred = np.ascontiguousarray(points - points.mean(axis=0), dtype=np.float32)
    return _runs(centred, np.ascontiguousarray(rows, dtype=np.int32), k)


def kmeans(points: np.ndarray, k: int, rng: np.random.Generator, starts: int = 30) -> np.ndarray:
    """Each point's cluster in the best of several random starts."""
    labels, within = kmeans_runs(points, shuffled_rows(rng, len(points), starts), k)
    return labels[within.argmin()].astype(int)


@njit(cache=True, fastmath=True, inline="always")
def _distance(points: np.ndarray, point: int, centres: np.ndarray, centre: int) -> np.float32:
    total = np.float32(0)
    for axis in range(points.shape[1]):
        gap = points[point, axis] - centres[centre, axis]
        total += gap * gap
    return total


@njit(cache=True, fastmath=True, error_model="numpy")
def _runs(points: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    labels = np.full((len(rows), len(points)), -1, np.int64)
    within = np.zeros(len(rows))
    for run in range(len(rows)):
        drawn, label = rows[run], labels[run]
        starts = points[drawn[:k]]
        centres = np.zeros_like(starts)
        sizes = np.zeros(k, np.float32)
        for place, point in enumerate(drawn):
            best = place
            if place >= k:
                least = np.float32(3e38)
                for cluster in range(k):
                    distance = _distance(points, point, starts, cluster)
                    if distance < least:
                        best, least = cluster, distance
            label[point] = best
            sizes[best] += 1
            for axis in range(points.shape[1]):
                centres[best, axis] += points[point, axis]
        for cluster in range(k):
            for axis in range(points.shape[1]):
                centres[cluster, axis] /= sizes[cluster]
        _transfer(points, drawn, label, centres, sizes)
        for point in drawn:
            within[run] += _distance(points, point, centres, label[point])
    return labels, within


@njit(cache=True, fastmath=True, error_model="numpy")
def _transfer(
    points: np.ndarray, drawn: np.ndarray, label: np.ndarray, centres: np.ndarray, sizes: np.ndarray
) -> None:
    """Move one point at a time to the cluster that most lowers the sum of squares, until none moves."""
    one = np.float32(1)
    joining = sizes / (sizes + one)
    unmoved = 0
    for _ in range(_MOST_PASSES):
        for point in drawn:
            unmoved += 1
            if unmoved > len(drawn):
                return
            home = best = int(label[point])
            if sizes[home] == 1:
                continue
            least = _distance(points, point, centres, home) * sizes[home] / (sizes[home] - one)
            for cluster in range(len(centres)):
                if cluster != home:
                    cost = _distance(points, point, centres, cluster) * joining[cluster]
                    if cost < least:
                        best, least = cluster, cost
            if best != home:
                unmoved = 0
                label[point] = best
                for cluster, change in ((home, -one), (best, one)):
                    sizes[cluster] += change
                    joining[cluster] = sizes[cluster] / (sizes[cluster] + one)
                    step = change / sizes[cluster]
                    for axis in range(points.shape[1]):
                        centres[cluster, axis] += step * (points[point, axis] - centres[cluster, axis])

"""Whether there are clusters at all, and whether clusters follow something else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from oncosift.stats.kmeans import kmeans_runs, shuffled_rows

_STARTS = 4


def structure_p(components: np.ndarray, ks: Sequence[int], draws: int, seed: int) -> float:
    """Test principal-component scores against one Gaussian cloud with the same variances.

    The fit at each k is the log of the share of variance that k-means leaves within clusters,
    standardised over the data and the draws. The statistic is the best fit over k, so the choice of k
    is paid for. Draws are made exactly uncorrelated with exactly those variances, as the scores are:
    the test is then exact for Gaussian data, where free draws would cost most of its power.
    """
    rng = np.random.default_rng(seed)
    rows = shuffled_rows(rng, len(components), _STARTS)
    spread = components.std(axis=0)

    def fits(points: np.ndarray) -> np.ndarray:
        within = np.array([kmeans_runs(points, rows, k)[1].min() for k in ks])
        return np.log((within / points.var(axis=0).sum()).clip(1e-12))

    def draw() -> np.ndarray:
        cloud = rng.normal(size=components.shape)
        return np.linalg.qr(cloud - cloud.mean(axis=0))[0] * spread

    table = np.array([fits(components), *(fits(draw()) for _ in range(draws))])
    best = ((table - table.mean(axis=0)) / table.std(axis=0)).min(axis=1)
    return float(np.mean(best <= best[0]))


class Association(NamedTuple):
    """``effect`` runs from 0, for none, to 1."""

    effect: float
    p_value: float


def association_with_numbers(labels: np.ndarray, values: np.ndarray) -> Association:
    """The share of the variance of ranks that lies between clusters, and the Kruskal-Wallis p-value."""
    _, codes, ties = np.unique(values, return_inverse=True, return_counts=True)
    if len(ties) == 1:
        return Association(0.0, 1.0)
    ranks = (np.cumsum(ties) - ties / 2 - len(values) / 2)[codes]
    sizes = np.bincount(labels)
    effect = float((np.bincount(labels, ranks) ** 2 / sizes).sum() / (ranks @ ranks))
    return Association(effect, float(chdtrc(len(sizes) - 1, (len(values) - 1) * effect)))


def association_with_classes(labels: np.ndarray, classes: np.ndarray) -> Association:
    """The square of Cramer's V, and the p-value of Pearson's chi-square."""
    rows, columns = (np.unique(values, return_inverse=True)[1] for values in (labels, classes))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    if min(counts.shape) == 1:
        return Association(0.0, 1.0)
    np.add.at(counts, (rows, columns), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(labels)
    chi2 = float(((counts - expected) ** 2 / expected).sum())
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return Association(chi2 / len(labels) / (min(counts.shape) - 1), float(chdtrc(freedom, chi2)))

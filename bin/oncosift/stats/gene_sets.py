"""A competitive rank test of gene sets that allows for correlation between genes.

It follows camera (Wu and Smyth, 2012). ``members`` is always a sets x genes matrix of ones and zeros.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

_LEAST_SPREAD = 1e-6  # of a gene's residuals, relative to its values, so that a perfect split has a t


class SetTests(NamedTuple):
    """``auc`` is the chance that a member's statistic exceeds another gene's. The p-value is two-sided."""

    auc: np.ndarray
    p_value: np.ndarray


def compare_sets(
    values: np.ndarray, groups: np.ndarray, members: sparse.csr_array
) -> tuple[np.ndarray, dict[int, SetTests]]:
    """Each set's correlation within groups, and its test for each group against the rest.

    ``values`` is genes x samples, and every gene varies.
    """
    labels, place = np.unique(groups, return_inverse=True)
    means = np.column_stack([values[:, groups == label].mean(axis=1) for label in labels])
    residuals, df = values - means[:, place], len(groups) - len(labels)
    length = np.maximum(np.linalg.norm(residuals, axis=1), _LEAST_SPREAD * values.std(axis=1))
    residuals /= length[:, None]
    correlation, noise = mean_correlation(residuals, members), _noise_variance(residuals, df)
    tests = {}
    for label in labels.tolist():
        own = groups == label
        error = length * np.sqrt((1 / own.sum() + 1 / (~own).sum()) / df)
        t = (values[:, own].mean(axis=1) - values[:, ~own].mean(axis=1)) / error
        # The residuals correlate only the noise in t, and real differences add the rest of its variance.
        noise_share = noise / max(stats.iqr(t, scale="normal") ** 2, noise)
        tests[label] = rank_sum_test(t, members, noise_share * correlation.clip(0), min(df, len(t) - 2))
    return correlation, tests


def mean_correlation(residuals: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """The mean over each set's pairs of genes, whose ``residuals`` have length 1. A lone gene gives 0."""
    size = members.sum(axis=1)
    pairs = np.square(members @ residuals).sum(axis=1) - members @ np.square(residuals).sum(axis=1)
    return (pairs / np.maximum(size * (size - 1), 1)).clip(-1, 1)


def rank_sum_test(
    statistics: np.ndarray, members: sparse.csr_array, correlation: np.ndarray, df: float
) -> SetTests:
    """Wilcoxon's test of each set against the other genes, with the variance of Barry and others (2008)."""
    count, inside = len(statistics), members.sum(axis=1)
    outside = count - inside
    ranks = stats.rankdata(statistics)
    wins, pairs = members @ ranks - inside * (inside + 1) / 2, inside * outside
    two_members = (outside - 1) * np.arcsin(correlation / 2) + np.arcsin((correlation + 1) / 2)
    variance = pairs * (np.arcsin(1) + (outside - 1) * np.arcsin(0.5) + (inside - 1) * two_members)
    variance *= stats.tiecorrect(ranks) / (2 * np.pi)
    excess = np.maximum(np.abs(wins - pairs / 2) - 0.5, 0)
    z = np.divide(excess, np.sqrt(variance), out=np.zeros(len(excess)), where=excess > 0)
    return SetTests(wins / pairs, 2 * stats.t.sf(z, max(df, 1)))


def _noise_variance(residuals: np.ndarray, df: int) -> float:
    """How far chance can raise the variance of t over genes: 1, and two standard deviations of it."""
    mean_square = np.square(residuals.T @ residuals).sum() / len(residuals) ** 2  # of all correlations
    return float(1 + 2 * np.sqrt(2 * max(mean_square - 1 / df, 0)))

"""The tests and intervals of one model or one pair of models, calibrated or as published.

``aucs`` has one AUC a patient. ``pairs`` is patients by (positive, negative) sample scores.
"""

import numpy as np
from scipy.stats import rankdata

from oncosift.stats.auc import CHANCE, mean_auc, sample_auc, weighted_auc
from oncosift.stats.delong import delong_interval, delong_test
from oncosift.stats.paired import fold_t_test, wilcoxon_test
from oncosift.stats.swaps import swap_test


def labelled(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels and scores of the samples in ``pairs``."""
    return np.tile([True, False], len(pairs)), pairs.ravel()


def judge_sequences(aucs: np.ndarray, permutations: int, seed: int, calibrated: bool) -> dict[str, float]:
    estimate = mean_auc(aucs, cross_validated=calibrated)
    return {
        "mean_auc": estimate.value,
        "ci_low": estimate.low,
        "ci_high": estimate.high,
        "swap_p": swap_test(aucs - CHANCE, permutations, seed, cross_validated=True),
    }


def judge_tissues(pairs: np.ndarray, permutations: int, seed: int, calibrated: bool) -> dict[str, float]:
    labels, scores = labelled(pairs)
    estimate = sample_auc(labels, scores, cross_validated=True)
    interval = estimate if calibrated else delong_interval(labels, scores)
    # Summed over patients, this difference in ranks is proportional to the tissue AUC less 0.5.
    effects = rankdata(scores).reshape(-1, 2) @ [1, -1]
    return {
        "tissue_auc": estimate.value,
        "tissue_ci_low": interval.low,
        "tissue_ci_high": interval.high,
        "paired_accuracy": float(np.sign(effects).mean() + 1) / 2 if len(pairs) else np.nan,
        "tissue_p": swap_test(effects, permutations, seed, cross_validated=True),
    }


def compare_sequences(a: np.ndarray, b: np.ndarray, calibrated: bool) -> dict[str, float]:
    wilcoxon_p = wilcoxon_test(a - b)
    return {
        "difference": float((a - b).mean()),
        "wilcoxon_p": wilcoxon_p,
        "p_value": float(np.maximum(wilcoxon_p, fold_t_test(a, b))) if calibrated else wilcoxon_p,
        "correlation": float(np.corrcoef(a, b)[0, 1]) if min(np.ptp(a), np.ptp(b)) > 1e-9 else np.nan,
    }


def compare_tissues(a: np.ndarray, b: np.ndarray, calibrated: bool) -> dict[str, float]:
    labels, _ = labelled(a)
    return {
        "difference": weighted_auc(*labelled(a)) - weighted_auc(*labelled(b)),
        "p_value": delong_test(labels, a.ravel(), b.ravel(), cross_validated=calibrated),
        "delong_p": delong_test(labels, a.ravel(), b.ravel()),
    }

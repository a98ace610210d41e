from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from oncosift.stats.shuffles import shuffle_test, shuffled_aucs
from oncosift.stats.swaps import swap_test


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("divisor", [1, np.sqrt(2.5)])
def test_swaps_match_an_enumeration_of_students_t(seed, divisor):
    effects = np.random.default_rng(seed).normal(1.2, 1, 9)
    null = stats.ttest_1samp(effects * np.array(list(product([1, -1], repeat=9))), 0, axis=1).statistic
    expected = np.mean(null >= null[0] / divisor - 1e-9)
    assert swap_test(effects, 1000, 1, cross_validated=divisor > 1) == pytest.approx(expected)


def test_sampled_swaps_match_the_exact_test_whatever_the_order():
    effects = np.random.default_rng(3).normal(0.2, 1, 19)
    sampled = swap_test(effects, 100_000, 1)
    assert sampled == pytest.approx(swap_test(effects, 2**19, 1), abs=0.005)
    assert sampled == swap_test(effects[::-1], 100_000, 1)


def test_swaps_at_the_extremes():
    assert swap_test([0.0] * 6, 1000, 1, cross_validated=True) == 1
    assert swap_test([0.5] * 6, 1000, 1, cross_validated=True) == 1 / 64
    assert swap_test([0.5] * 60, 999, 1, cross_validated=True) == 1 / 1000


@pytest.mark.parametrize("positives", [1, 3, 4, 6])
def test_shuffles_follow_the_exact_distribution_with_ties(positives):
    scores, rows = np.array([1, 2, 2, 3, 5, 5, 5, 8]), np.arange(8)
    exact = [roc_auc_score(np.isin(rows, chosen), scores) for chosen in combinations(rows, positives)]
    values, counts = np.unique(np.round(exact, 9), return_counts=True)
    observed, drawn = shuffled_aucs(rows < positives, scores, 50_000, 1)
    seen = [(np.round(drawn, 9) == value).sum() for value in values]
    assert observed == pytest.approx(exact[0])
    assert stats.chisquare(seen, counts / counts.sum() * 50_000).pvalue > 0.001


@pytest.mark.parametrize(("count", "positives"), [(64, 32), (1000, 7), (1000, 333), (4097, 3000)])
def test_shuffles_have_mann_and_whitneys_moments_and_are_independent(count, positives):
    _, drawn = shuffled_aucs(np.arange(count) < positives, np.arange(count), 20_000, 2)
    z = (drawn - 0.5) / np.sqrt((count + 1) / (12 * positives * (count - positives)))
    assert (z.mean(), z.std(), (z[1:] * z[:-1]).mean()) == pytest.approx((0, 1, 0), abs=0.025)


def test_shuffles_of_one_patient_match_mann_and_whitney():
    labels = np.arange(30) < 12
    scores = np.random.default_rng(0).normal(labels * 0.5)
    exact = stats.mannwhitneyu(scores[labels], scores[~labels], alternative="greater", method="exact")
    assert shuffle_test([(labels, scores)], 100_000, 1) == pytest.approx(exact.pvalue, abs=0.005)

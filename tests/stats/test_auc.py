import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from oncosift.stats.auc import mean_auc, sample_auc, weighted_auc
from oncosift.stats.delong import delong, delong_interval, delong_test

Y = [1] * 7 + [0] * 9
A = [0.9, 0.8, 0.8, 0.6, 0.55, 0.4, 0.3, 0.8, 0.55, 0.5, 0.35, 0.3, 0.2, 0.2, 0.1, 0.05]
B = [0.5, 0.9, 0.3, 0.7, 0.2, 0.6, 0.4, 0.6, 0.1, 0.8, 0.3, 0.3, 0.5, 0.2, 0.4, 0.1]


@given(st.integers(0, 10**6), st.integers(2, 60))
def test_weighted_auc_matches_scikit_learn(seed, size):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(size) < rng.integers(1, size))
    scores, weights = rng.integers(5, size=size), rng.uniform(0.1, 3, size)
    expected = roc_auc_score(labels, scores, sample_weight=weights)
    assert weighted_auc(labels, scores, weights) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [[], [1, 1], [0]])
def test_one_class_has_no_auc(labels):
    assert np.isnan(sample_auc(labels, labels)).all()


def test_delong_matches_proc():
    # pROC 1.18.0: auc(), var(), cov(), roc.test(method = "delong") and ci.auc()
    aucs, covariance = delong(Y, A, B)
    assert aucs == pytest.approx([0.8253968253968, 0.6825396825397])
    assert covariance.ravel() == pytest.approx([0.0111541530192, *[0.0040968547913] * 2, 0.0193006214832])
    assert delong_test(Y, A, B) == pytest.approx(0.3383258364)
    assert delong_interval(Y, B) == pytest.approx((0.682539682540, 0.410248399827, 0.954830965252))


def test_cross_validated_delong_halves_z_squared_and_ignores_depth_below_chance():
    z = stats.norm.isf(0.3383258364 / 2) / np.sqrt(2)
    assert delong_test(Y, A, B, cross_validated=True) == pytest.approx(2 * stats.norm.sf(z))
    assert delong_test(Y, -np.array(A), -np.array(B), cross_validated=True) == 1


def test_newcombe_interval_of_one_pair_is_wilsons():
    wilson = stats.binomtest(1, 1).proportion_ci(method="wilson")
    assert sample_auc([1, 0], [1, 0]) == pytest.approx((1, wilson.low, 1))


@pytest.mark.parametrize("shift", [0, 1, 2.5])
def test_newcombe_interval_covers_a_known_auc(shift):
    rng = np.random.default_rng(1)
    labels, truth = np.arange(24) < 12, stats.norm.cdf(shift / np.sqrt(2))
    intervals = [sample_auc(labels, rng.normal(labels * shift)) for _ in range(600)]
    assert 0.93 <= np.mean([low <= truth <= high for _, low, high in intervals]) < 1


def test_cross_validated_intervals_reach_above_chance():
    assert sample_auc(np.arange(40) < 20, np.arange(40), cross_validated=True).high > 0.6
    assert mean_auc([0.30, 0.31, 0.32], cross_validated=True).high > 0.5


def test_mean_auc_matches_r():
    # R: t.test(c(.61, .7, .55, .66, .58))$conf.int
    aucs = [0.61, 0.7, 0.55, 0.66, 0.58]
    assert mean_auc(aucs) == pytest.approx((0.62, 0.54498458413, 0.69501541587))
    assert mean_auc(aucs, cross_validated=True).high == pytest.approx(0.62 + 0.07501541587 * np.sqrt(2))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from oncosift.stats.paired import fold_t_test, skillings_mack, wilcoxon_test


def test_wilcoxon_matches_r_and_scipy():
    # R: wilcox.test(c(1, 2, -3, 4, 5, 6, -7, 8, 9, 10, 11, 12))
    assert wilcoxon_test([1, 2, -3, 4, 5, 6, -7, 8, 9, 10, 11, 12]) == pytest.approx(0.02099609375)
    tied = [1, 1, -1, 2, 0, 3, 3, -2]
    assert wilcoxon_test(tied) == pytest.approx(stats.wilcoxon(tied).pvalue)
    assert wilcoxon_test([0, 0, 0]) == 1


def test_fold_t_is_the_paired_t_over_root_two():
    a, b = np.random.default_rng(0).normal([[0.7], [0.6]], 0.05, (2, 10))
    t = stats.ttest_rel(a, b).statistic / np.sqrt(2)
    assert fold_t_test(a, b) == pytest.approx(2 * stats.t.sf(abs(t), 9))


def test_fold_t_gives_no_credit_for_beating_a_model_below_chance():
    a, b = np.random.default_rng(0).normal([[0.49], [0.3]], 0.005, (2, 10))
    assert fold_t_test(a, b) == 1


@given(st.integers(0, 10**6), st.integers(3, 7), st.sampled_from([4, 10**6]))
def test_skillings_mack_is_friedmans_test_on_complete_blocks(seed, treatments, levels):
    table = np.random.default_rng(seed).integers(levels, size=(9, treatments))
    friedman = stats.friedmanchisquare(*table.T)
    assert skillings_mack(table) == pytest.approx((friedman.statistic, treatments - 1, friedman.pvalue))


def test_skillings_mack_is_durbins_test_on_a_balanced_incomplete_design():
    # Seven blocks of three of seven treatments. Durbin: 12 (t - 1) / (r t (k^2 - 1)) * sum (R - 6)^2.
    table = np.full((7, 7), np.nan)
    rng = np.random.default_rng(0)
    for block in range(7):
        table[block, (block + np.array([0, 1, 3])) % 7] = rng.permutation(3) + 1
    durbin = 12 * 6 / (3 * 7 * 8) * ((np.nansum(table, axis=0) - 6) ** 2).sum()
    assert skillings_mack(table)[:2] == pytest.approx((durbin, 6))


def test_skillings_mack_needs_a_block_with_two_values():
    assert np.isnan(skillings_mack([[1, np.nan], [np.nan, 2]]).p_value)

import numpy as np
from pytest import approx
from scipy import sparse, stats

from oncosift.stats.gene_sets import compare_sets, rank_sum_test

GROUPS = np.repeat([0, 1], [5, 7])
VALUES = np.sin(np.arange(1, 481) ** 2).reshape(40, 12)
VALUES[:8] += np.cos(np.arange(1, 13) ** 2) + GROUPS


def membership(sets, genes):
    return sparse.csr_array(np.array([np.isin(np.arange(genes), one) for one in sets], dtype=float))


def test_the_correlation_is_limmas():
    # limma 3.54: interGeneCorrelation(y[1:8, ], cbind(1, g)), and the same for y[11:30, ]
    correlation, _ = compare_sets(VALUES, GROUPS, membership([range(8), range(10, 30)], 40))
    assert correlation == approx([0.4276909516, 0.0161867736])


def test_the_rank_test_is_limmas_with_ties():
    # limma 3.54: 2 * min(rankSumTestWithCorrelation(1:8, round(rowMeans(y), 1), r, df = 10))
    statistics = VALUES.mean(axis=1).round(1)
    found = rank_sum_test(statistics, membership([range(8)] * 2, 40), np.array([0, 0.3]), 10)
    assert found.p_value == approx([0.001498514733, 0.02260916126])
    assert found.auc == approx(stats.mannwhitneyu(statistics[:8], statistics[8:]).statistic / (8 * 32))


def test_correlated_sets_keep_the_level_whether_or_not_other_genes_differ():
    generator, groups = np.random.default_rng(1), np.repeat([0, 1], 30)
    members = membership(np.arange(4000).reshape(200, 20), 4000)
    for effect in (0, 1):
        found = []
        for _ in range(10):
            values = generator.normal(size=(4000, 60)) + 0.7 * generator.normal(size=(200, 60)).repeat(20, 0)
            values += effect * generator.normal(size=(4000, 1)) * groups
            found.append(compare_sets(values, groups, members)[1][1].p_value)
        assert 0.02 < np.mean(np.array(found) < 0.05) < 0.06

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

from oncosift.stats import consensus
from oncosift.stats.association import association_with_classes, association_with_numbers
from oncosift.stats.components import distances, principal_components
from oncosift.stats.kmeans import kmeans_runs, shuffled_rows
from oncosift.stats.nan_quantiles import quantiles

i = np.arange(1, 17)
POINTS = np.column_stack([i % 3 * 1.5 + np.sin(i * 1.7), np.cos(i * 2.3) * 1.2, np.sin(i * i) * 0.8])


def within(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * np.sum(labels == c) for c in set(labels))


def test_consensus_matches_consensusclusterplus():
    # ConsensusClusterPlus 1.62: rows 1 and 6 of consensusMatrix, with maxK = 3, reps = 10000, pItem = 0.8,
    # clusterAlg = "km" and distance = "euclidean".
    expected = [
        [
            [1, 1, 0, 0.48, 1, 0, 0.02, 1, 0.02, 0.02, 1, 0.02, 0.11, 1, 0.02, 1],
            [0, 0, 1, 0.51, 0, 1, 0.98, 0, 0.98, 0.98, 0, 0.97, 0.87, 0, 0.98, 0],
        ],
        [
            [1, 0.94, 0, 0.52, 0.47, 0, 0.05, 0.44, 0.02, 0.02, 0.46, 0.08, 0.33, 0.61, 0.01, 0.75],
            [0, 0, 1, 0.01, 0, 1, 0.35, 0, 0.41, 0.42, 0, 0.33, 0.11, 0, 0.41, 0],
        ],
    ]
    matrices = consensus.consensus_matrices([POINTS], [2, 3], 10_000, 0.8, seed=1)
    np.testing.assert_allclose(matrices[:, [0, 5]], expected, atol=0.04)


def test_kmeans_matches_r():
    # R: kmeans(points, points[1:3, ])
    labels, squares = kmeans_runs(POINTS, np.arange(16)[None], 3)
    assert list(labels[0] + 1) == [2, 2, 3, 1, 2, 3, 1, 2, 1, 1, 2, 1, 1, 2, 1, 2]
    assert squares[0] == pytest.approx(13.50557, rel=1e-5)


@given(st.integers(0, 1000), st.integers(2, 5))
def test_no_single_move_improves_a_kmeans_result(seed, k):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 4, (12, 2)).astype(float)
    (labels,), (squares,) = kmeans_runs(points, shuffled_rows(rng, 12, 1), k)
    assert set(labels) == set(range(k))
    assert squares == pytest.approx(within(points, labels), abs=1e-4)
    moves = [np.where(np.arange(12) == point, to, labels) for point in range(12) for to in range(k)]
    assert min(within(points, moved) for moved in moves) > squares - 1e-4


def test_embeddings_share_the_resamples():
    halves, stripes = (np.arange(20.0) // 10)[:, None], (np.arange(20.0) % 2)[:, None]
    (matrix,) = consensus.consensus_matrices([halves, stripes], [2], 1000, 0.8, seed=1)
    np.testing.assert_allclose(matrix[0, [2, 1, 10, 11]], [1, 0.5, 0.5, 0], atol=0.05)


def test_measures_of_a_consensus_matrix():
    matrix = np.array([[1, 1, 0.5, 0], [1, 1, 0.1, 0], [0.5, 0.1, 1, 0.8], [0, 0, 0.8, 1]], np.float32)
    assert consensus.pac(matrix) == pytest.approx(2 / 6)
    assert consensus.cdf_area(matrix) == pytest.approx(1 - 2.4 / 6)
    np.testing.assert_allclose(
        consensus.consensus_cdf(matrix)[1][[0, 10, 50, 100]], np.array([2, 3, 4, 6]) / 6
    )
    found = consensus.confidence(matrix, np.array([0, 0, 1, 1]))
    np.testing.assert_allclose(found, [1 / 1.25, 1 / 1.05, 0.8 / 1.1, 1], rtol=1e-6)


def test_silhouettes_match_scikit_learn():
    labels = np.append(np.arange(15) % 3, 3)
    np.testing.assert_allclose(distances(POINTS), cdist(POINTS, POINTS), atol=1e-6)
    found = consensus.silhouettes(distances(POINTS), labels)
    np.testing.assert_allclose(found, silhouette_samples(POINTS, labels), atol=1e-6)


@pytest.mark.parametrize("shape", [(10, 40), (40, 10)])
def test_components_match_scikit_learn(shape):
    values = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_allclose(
        abs(principal_components(values, 4)), abs(PCA(4).fit_transform(values)), atol=1e-9
    )
    assert principal_components(values, 99).shape[1] == min(shape[0] - 1, shape[1])


@pytest.mark.filterwarnings("ignore:All-NaN slice")
@given(st.integers(0, 1000), st.sampled_from([0, 1]))
def test_quantiles_match_numpy(seed, axis):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((5, 7)) < 0.5, np.nan, rng.normal(size=(5, 7)))
    shares = (0.25, 0.5, 0.99)
    np.testing.assert_allclose(quantiles(values, shares, axis), np.nanquantile(values, shares, axis))


def test_associations_match_scipy():
    rng = np.random.default_rng(1)
    labels = rng.integers(3, size=90)
    values = labels + rng.integers(6, size=90)
    kruskal = stats.kruskal(*(values[labels == label] for label in range(3)))
    assert association_with_numbers(labels, values) == pytest.approx((kruskal.statistic / 89, kruskal.pvalue))
    counts = stats.contingency.crosstab(labels, values).count
    expected = stats.contingency.association(counts) ** 2, stats.chi2_contingency(counts).pvalue
    assert association_with_classes(labels, values) == pytest.approx(expected)

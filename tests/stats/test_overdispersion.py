"""The test of clone counts, against outside answers and on simulated pairs of samples."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from oncosift.stats.overdispersion import compare_counts, fit_background, reads_per_molecule, upper_tail


def pair(seed, spread, depths=(10_000, 10_000), reads=(1, 1), planted=0, gamma=False):
    """Counts of 5,000 clones. The first ``planted`` after the 300 largest grow a hundredfold."""
    rng = np.random.default_rng(seed)
    sizes, samples = 1 / np.arange(5, 5005), []
    for side, (depth, amplification) in enumerate(zip(depths, reads, strict=True)):
        noise = rng.lognormal(0, spread / np.sqrt(2), len(sizes))
        shares = sizes * (rng.gamma(2 / spread**2, size=len(sizes)) if gamma else noise)
        shares[300 : 300 + planted] *= 100 if side == 0 else 1
        counts = rng.multinomial(depth, shares / shares.sum())
        samples.append(rng.poisson(rng.gamma(2 * counts, amplification / 2)) if amplification > 1 else counts)
    return samples


def discoveries(first, second):
    p_value = compare_counts(first, second).p_value
    tested = np.flatnonzero(~np.isnan(p_value))
    return tested[stats.false_discovery_control(p_value[tested]) < 0.05]


@pytest.mark.parametrize(("first", "second"), [(0, 7), (5, 0), (12, 9), (40, 30), (300, 20)])
def test_tail_matches_fisher_and_quadrature(first, second):
    counts = np.array([first]), np.array([second])
    table = [[first, 10**8 - first], [second, 2 * 10**8 - second]]
    fisher = stats.fisher_exact(table, alternative="greater").pvalue
    assert upper_tail(*counts, np.log(0.5), 0)[0] == pytest.approx(fisher, rel=1e-3, abs=0)

    def density(z):
        return stats.norm.pdf(z) * stats.binom.sf(first - 1, first + second, special.expit(0.3 + 0.8 * z))

    assert upper_tail(*counts, 0.3, 0.8)[0] == pytest.approx(integrate.quad(density, -9, 9)[0], rel=1e-3)


def test_small_spread_matches_the_beta_binomial():
    first, spread = np.arange(30, 45), np.sqrt(2 * special.polygamma(1, 50))
    expected = stats.betabinom.sf(first - 1, 60, 50, 50)
    assert upper_tail(first, 60 - first, 0, spread) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("spread", [0.3, 0.5, 0.8])
def test_spread_is_recovered_despite_changed_clones(spread):
    assert fit_background(*pair(1, spread, planted=30), 0)[1] == pytest.approx(spread, rel=0.2)


@pytest.mark.parametrize(
    "kind",
    [
        {"spread": 0.3},
        {"spread": 0.9},
        {"spread": 0.5, "gamma": True},
        {"spread": 0.8, "depths": (2_000, 20_000)},
        {"spread": 0.8, "depths": (300, 300)},
        {"spread": 0.5, "depths": (3_000, 3_000), "reads": (2_000, 10)},
    ],
)
def test_nulls_rarely_give_a_discovery(kind):
    assert sum(len(discoveries(*pair(seed, **kind))) > 0 for seed in range(10)) <= 2


@pytest.mark.parametrize("reads", [(1, 1), (2_000, 10)])
def test_planted_expansions_are_found(reads):
    found = np.concatenate([discoveries(*pair(seed, 0.7, reads=reads, planted=20)) for seed in range(3)])
    true = (found >= 300) & (found < 320)
    assert true.sum() >= 48
    assert true.mean() >= 0.9


def test_reads_per_molecule_ignores_errors_and_dominant_clones():
    cells = np.array([1] * 700 + [2] * 150 + [10] * 100 + [50_000])
    assert reads_per_molecule(cells) == 1
    assert reads_per_molecule(np.append(cells * 500, [2] * 1000)) == 500


def test_samples_with_nothing_in_common():
    first = np.array([500, *[1] * 300, *[0] * 301])
    assert list(discoveries(first, first[::-1])) == [0, 601]

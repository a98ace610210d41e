"""A small study with ties and a time of zero, whose answers come from R, and random studies."""

import numpy as np

from oncosift.stats.survival import Survival

SURVIVAL = Survival(
    [0, 2, 2, 2, 3, 5, 5, 6, 7, 7, 7, 9, 10, 12, 12, 15, 15, 18, 20, 20],
    [1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1],
)
X = np.array([21, 14, -3, 2, 9, 17, -11, 4, 3, 8, -6, -2, 12, -15, 1, -9, 5, -18, -4, -10]) / 10
GROUP = np.array([2, 2, 1, 0, 2, 1, 2, 0, 1, 2, 0, 1, 0, 1, 2, 0, 1, 0, 0, 1])


def random_study(seed, n=60, features=3):
    """Features, of which the first shortens survival, and follow-up in whole months."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, features))
    death, censoring = rng.exponential(12 * np.exp(-0.7 * values[:, 0])), rng.uniform(0, 30, n)
    return values, Survival(np.ceil(np.minimum(death, censoring)), death <= censoring)

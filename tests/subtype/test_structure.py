"""Separate clusters, slices of a continuum and noise are told apart."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from oncosift.settings.parameters import parse_settings
from oncosift.stats.separation import separation
from subtype.shapes import GRADIENTS, planted
from subtype.studies import splits_of, subtypes_of

SETTINGS = parse_settings({"resamples": 100})


def whole(*arguments, **shape):
    values, clinical, labels = planted(*arguments, **shape)
    return next(splits_of(values, clinical, SETTINGS)), labels


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_clusters_are_found_beside_a_longer_gradient(k):
    split, labels = whole(150, 300, k, k=k, gradient="uniform")
    found = subtypes_of(split, SETTINGS)
    assert (split.structure, found.k) == ("clusters", k)
    assert adjusted_rand_score(labels, found.chosen) > 0.9


@pytest.mark.parametrize("gradient", [None, *GRADIENTS])
def test_noise_and_gradients_are_cut_into_three_slices(gradient):
    split, _ = whole(120, 150, 1, gradient=gradient)
    assert split.structure == ("continuum" if gradient else "noise")
    assert split.structure_p > 0.05
    assert subtypes_of(split, SETTINGS).k == 3


def test_the_valley_test_keeps_its_level_on_a_uniform_cloud_which_is_the_hardest_null():
    rng = np.random.default_rng(1)
    p_values = [separation(rng.uniform(size=(100, 4)) * [9, 3, 1, 1], 2, 8).p_value for _ in range(100)]
    assert np.mean(np.array(p_values) < 0.05) <= 0.06


def test_the_valley_is_that_of_two_normal_densities():
    # Centres 4 SD apart: (2 * (Phi(2.8) - Phi(1.2))) / (Phi(0.8) - Phi(-0.8) + Phi(4.8) - Phi(3.2)) = 0.39.
    rng = np.random.default_rng(2)
    points = rng.normal(size=(6000, 2)) * [1, 5] + np.outer(np.arange(6000) % 2, [4, 0])
    assert separation(points, 2, 8).valley == pytest.approx(0.39, abs=0.04)

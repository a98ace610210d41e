import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from oncosift.network import load_keras
from oncosift.settings.parameters import parse_settings
from oncosift.subtype.embeddings.registry import parse_embedding
from oncosift.subtype.simulate import simulate_cohort
from subtype.studies import splits_of, subtypes_of

SMALL = "autoencoder:64-16-64"


def whole_of(cohort, **parameters):
    settings = parse_settings({"embedding": SMALL, "resamples": 120} | parameters)
    return next(splits_of(cohort.values, cohort.clinical, settings)), settings


@pytest.mark.parametrize(("samples", "k"), [(40, 2), (120, 4)])
def test_default_training_finds_planted_subtypes(samples, k):
    cohort = simulate_cohort(samples, 1.5, seed=k, features=200, k=k)
    found = subtypes_of(*whole_of(cohort))
    assert found.k == k
    assert adjusted_rand_score(cohort.labels, found.chosen) > 0.95


def test_a_fit_does_not_depend_on_those_before_it():
    whole, settings = whole_of(simulate_cohort(40, 1.5, seed=1, features=200), autoencoder_epochs=5)
    first, other, again = parse_embedding(SMALL).embed(whole, [1, 2, 1], settings)
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_bottleneck_is_that_of_the_published_network_fitted_plainly_by_keras():
    cohort = simulate_cohort(32, 1.5, seed=1, features=200)
    whole, settings = whole_of(cohort, preset="paper", autoencoder_epochs=10)
    keras, rng = load_keras(), np.random.default_rng(1)
    values = (whole.z - whole.z.min(axis=0)) / np.ptp(whole.z, axis=0)
    widths = [64, 16, 64, values.shape[1]]
    layers = list(map(keras.layers.Dense, widths, ["relu", None, "relu", "sigmoid"]))
    model = keras.Sequential([keras.Input(values.shape[1:]), *layers])
    for layer in layers:
        shape = tuple(layer.kernel.shape)
        layer.kernel.assign((2 * rng.random(shape, np.float32) - 1) * (6 / sum(shape)) ** 0.5)
    model.compile(keras.optimizers.Adam(0.001), "mse")
    model.fit(values, values, batch_size=32, epochs=10, verbose=0)
    expected = keras.ops.convert_to_numpy(layers[1](layers[0](values)))
    np.testing.assert_allclose(parse_embedding(SMALL).embed(whole, [1], settings)[0], expected, atol=1e-3)

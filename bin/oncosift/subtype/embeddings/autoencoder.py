"""The bottleneck of an autoencoder: ReLU layers, a linear middle one and a sigmoid output."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from oncosift.network import load_keras, restart
from oncosift.settings.subtype import Training
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split

_LEARNING_RATE = 0.001


class Autoencoder(Embedding):
    method = "autoencoder"
    default_size = (500, 100, 500)
    network = True

    def describe(self, members: int, training: Training) -> str:
        fits = "an autoencoder" if members == 1 else f"{members} autoencoders, each from its own seed,"
        return (
            f"Samples were clustered on the bottleneck of {fits} with {self.size_text} hidden "
            "nodes, trained by Adam on the squared error of values scaled from 0 to 1."
        )

    def work(self, samples: int, features: int, training: Training) -> float:
        widths = (features, *self.size, features)
        batch, updates = _schedule(samples, training)
        return 3.0 * np.dot(widths[:-1], widths[1:]) * batch * updates

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        values = (split.z - split.z.min(axis=0)) / np.ptp(split.z, axis=0).clip(1e-6)
        model, encoder = _network(values.shape[1], self.size)
        batch, updates = _schedule(len(values), training)
        to_numpy = load_keras().ops.convert_to_numpy
        embeddings = []
        for seed in seeds:
            rng = np.random.default_rng(seed)
            _restart(model, rng)
            epochs = [rng.permutation(len(values)) for _ in range(-(-batch * updates // len(values)))]
            for rows in np.concatenate(epochs)[: batch * updates].reshape(updates, batch):
                model.train_on_batch(values[rows], values[rows])
            embeddings.append(to_numpy(encoder(values)))
        return embeddings


def _schedule(samples: int, training: Training) -> tuple[int, int]:
    """The batch size and the number of updates. Batches are equal, so that one compiled step serves all."""
    batch = min(training.autoencoder_batch, samples)
    return batch, -(-training.autoencoder_epochs * samples // batch)


@lru_cache(maxsize=1)
def _network(features: int, size: tuple[int, ...]) -> tuple[Any, Any]:
    """The autoencoder and its first half. Compiling costs as much as a fit, so seeds and splits share it."""
    keras = load_keras()
    layers = [keras.Input((features,))]
    middle = len(size) // 2
    for depth, width in enumerate(size):
        layers.append(keras.layers.Dense(width, None if depth == middle else "relu")(layers[-1]))
    model = keras.Model(layers[0], keras.layers.Dense(features, "sigmoid")(layers[-1]))
    # XLA fuses Adam's many passes over the weights into one.
    model.compile(
        keras.optimizers.Adam(_LEARNING_RATE), "mse", jit_compile=keras.backend.backend() != "torch"
    )
    model.optimizer.build(model.trainable_variables)
    return model, keras.Model(layers[0], layers[middle + 1])


def _restart(model: Any, rng: np.random.Generator) -> None:
    """Draw Glorot-uniform weights, as Keras does for a new layer, and clear Adam's state."""
    weights = []
    for layer in model.layers[1:]:
        shape = tuple(layer.kernel.shape)
        kernel = (2 * rng.random(shape, np.float32) - 1) * (6 / sum(shape)) ** 0.5
        weights += [kernel, np.zeros(shape[1], np.float32)]
    restart(model, weights)
    model.optimizer.learning_rate = _LEARNING_RATE

"""The bottleneck of an autoencoder: ReLU layers, a linear middle one and a sigmoid output."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from oncosift.network import load_keras, restart
from oncosift.settings.subtype import Training
from oncosift.stats.components import principal_components
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.split import Split

_LEARNING_RATE = 0.001
_DECODED_COMPONENTS = 10


class Autoencoder(Embedding):
    method = "autoencoder"
    default_size = (500, 100, 500)
    network = True

    def describe(self, members: int, training: Training) -> str:
        fits = "an autoencoder" if members == 1 else f"{members} autoencoders, each from its own seed,"
        decoded = "decoded " if training.autoencoder_distance == "decoded" else ""
        return (
            f"Samples were clustered on the {decoded}bottleneck of {fits} with {self.size_text} hidden "
            "nodes, trained by Adam on the squared error of values scaled from 0 to 1."
        )

    def work(self, samples: int, features: int, training: Training) -> float:
        widths = (features, *self.size, features)
        batch, updates = _schedule(samples, training)
        return 3.0 * np.dot(widths[:-1], widths[1:]) * batch * updates

    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        targets = (split.z - split.z.min(axis=0)) / np.ptp(split.z, axis=0).clip(1e-6)
        mean = targets.mean(axis=0)
        centred = training.autoencoder_start == "centred"
        inputs = targets - mean if centred else targets
        output_bias = np.log((mean + 1e-6) / (1 - mean)) if centred else np.zeros_like(mean)
        model, encoder = _network(targets.shape[1], self.size)
        batch, updates = _schedule(len(targets), training)
        to_numpy = load_keras().ops.convert_to_numpy
        embeddings = []
        for seed in seeds:
            rng = np.random.default_rng(seed)
            _restart(model, rng, output_bias)
            epochs = [rng.permutation(len(targets)) for _ in range(-(-batch * updates // len(targets)))]
            for rows in np.concatenate(epochs)[: batch * updates].reshape(updates, batch):
                model.train_on_batch(inputs[rows], targets[rows])
            if training.autoencoder_distance == "decoded":
                # A linear bottleneck can be stretched in any direction at no cost, so only its output
                # says how far apart two samples are.
                embeddings.append(principal_components(to_numpy(model(inputs)), _DECODED_COMPONENTS))
            else:
                embeddings.append(to_numpy(encoder(inputs)))
        return embeddings


def _schedule(samples: int, training: Training) -> tuple[int, int]:
    """The batch size and the number of updates. Batches are equal, so that one compiled step serves all."""
    batch = min(training.autoencoder_batch, samples)
    updates = -(-training.autoencoder_epochs * samples // batch)
    return batch, min(updates, training.autoencoder_updates or updates)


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


def _restart(model: Any, rng: np.random.Generator, output_bias: np.ndarray) -> None:
    """Draw Glorot-uniform weights, as Keras does for a new layer, and clear Adam's state."""
    weights = []
    for layer in model.layers[1:]:
        shape = tuple(layer.kernel.shape)
        kernel = (2 * rng.random(shape, np.float32) - 1) * (6 / sum(shape)) ** 0.5
        weights += [kernel, np.zeros(shape[1], np.float32)]
    restart(model, [*weights[:-1], output_bias])
    model.optimizer.learning_rate = _LEARNING_RATE

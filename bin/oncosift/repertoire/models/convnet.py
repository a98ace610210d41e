"""The network behind ``cnn``, as a function of plain arrays, on any of Keras's back ends.

Units of convolution, leaky ReLU and max pooling lead to dense layers with dropout. The output is one logit,
which is the paper's softmax over two classes. The arrays are ``pool_width``, and each layer's
``kernel<n>`` and ``bias<n>``.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from oncosift import runtime
from oncosift.model_folder import Arrays
from oncosift.network import load_keras, restart
from oncosift.repertoire.models.base import Choice
from oncosift.repertoire.residues import KIDERA

_LEAK = 0.2


def initial_weights(choice: Choice, positions: int, rng: np.random.Generator) -> Arrays:
    """Glorot's uniform weights, and a last layer of zeros so that an untrained network says nothing."""
    shapes: list[tuple[int, ...]] = []
    width = KIDERA.shape[1]
    for _ in range(choice["convolutions"]):
        shapes.append((choice["kernel_width"], width, choice["kernels"]))
        positions, width = -(-positions // choice["pool_width"]), choice["kernels"]
    width *= positions
    for units in [choice["units"]] * choice["dense_layers"] + [1]:
        shapes.append((width, units))
        width = units
    arrays = {"pool_width": np.array(choice["pool_width"])}
    for layer, shape in enumerate(shapes):
        limit = np.sqrt(6 / np.prod(shape[:-2]) / sum(shape[-2:])) * (layer < len(shapes) - 1)
        arrays[f"kernel{layer}"] = rng.uniform(-limit, limit, shape).astype(np.float32)
        arrays[f"bias{layer}"] = np.zeros(shape[-1], np.float32)
    return arrays


def predict(arrays: Arrays, residues: np.ndarray) -> np.ndarray:
    """Logits, always in float32, so that a saved model scores alike on every machine."""
    weights = [arrays[name] for name in _weight_names(arrays)]
    logits = _forward(weights, int(arrays["pool_width"]), residues, None, "float32")
    return load_keras().ops.convert_to_numpy(logits)


def train(
    start: Arrays,
    examples: tuple[np.ndarray, np.ndarray, np.ndarray],
    batches: np.ndarray,
    rates: np.ndarray,
    kept: float,
    bfloat16: bool,
    rng: np.random.Generator,
) -> Arrays:
    """Take a step of Adam at each rate, on that row of ``batches``, which indexes the examples."""
    names = _weight_names(start)
    shapes = tuple(start[name].shape for name in names)
    precision = "bfloat16" if bfloat16 and _has_bfloat16() else "float32"
    network = _trainer(shapes, int(start["pool_width"]), precision)
    restart(network, [start[name] for name in names])
    residues, labels, weights = examples
    labels, weights = labels.astype(np.float32)[:, None], weights.astype(np.float32)
    mask_shape = batches.shape[1], sum(len(shape) == 2 for shape in shapes) - 1, shapes[-2][0]
    for rows, rate in zip(batches, rates, strict=True):
        network.optimizer.learning_rate = rate
        masks = (rng.random(mask_shape, np.float32) < kept) / np.float32(kept)
        network.train_on_batch((residues[rows], masks), labels[rows], weights[rows])
    return start | dict(zip(names, network.get_weights(), strict=True))


def _weight_names(arrays: Arrays) -> list[str]:
    return [f"{kind}{layer}" for layer in range(len(arrays) // 2) for kind in ("kernel", "bias")]


def _forward(weights: Sequence[Any], pool_width: int, residues: Any, masks: Any, precision: str) -> Any:
    ops = load_keras().ops
    layers = [
        (ops.cast(weights[at], precision), ops.cast(weights[at + 1], precision))
        for at in range(0, len(weights), 2)
    ]
    signal = ops.take(ops.cast(KIDERA, precision), ops.cast(residues, "int32"), axis=0)
    for kernel, bias in (layer for layer in layers if len(layer[0].shape) == 3):
        # Bias and leaky ReLU keep the order, so pooling first gives the same result on fewer numbers.
        pooled = ops.max_pool(ops.conv(signal, kernel, padding="same"), pool_width, padding="same")
        signal = ops.leaky_relu(pooled + bias, _LEAK)
    *hidden, (last_kernel, last_bias) = [layer for layer in layers if len(layer[0].shape) == 2]
    signal = ops.reshape(signal, (-1, hidden[0][0].shape[0]))
    for depth, (kernel, bias) in enumerate(hidden):
        signal = ops.leaky_relu(ops.matmul(signal, kernel) + bias, _LEAK)
        if masks is not None:
            signal = signal * ops.cast(masks[:, depth], precision)
    return ops.cast(ops.matmul(signal, last_kernel) + last_bias, "float32")[:, 0]


@lru_cache(maxsize=16)
def _trainer(shapes: tuple[tuple[int, ...], ...], pool_width: int, precision: str) -> Any:
    """A compiled model of this shape. It is reused, since tracing costs more than a small fit."""
    keras = load_keras()

    class Network(keras.Model):  # type: ignore[name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.parts = [self.add_weight(shape=shape, initializer="zeros") for shape in shapes]
            self.built = True

        def call(self, inputs: tuple[Any, Any]) -> Any:
            return _forward(self.parts, pool_width, *inputs, precision)[:, None]

    network = Network()
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    network.compile(
        keras.optimizers.Adam(), loss, jit_compile="auto" if keras.backend.backend() == "jax" else False
    )
    network.optimizer.build(network.trainable_variables)
    return network


@cache
def _has_bfloat16() -> bool:
    """Whether bfloat16 is native here. Where it is emulated, it is many times slower than float32."""
    if runtime.wants_gpu():
        return True
    processor = Path("/proc/cpuinfo")
    native = processor.exists() and "avx512_bf16" in processor.read_text()
    return native and load_keras().backend.backend() == "tensorflow"

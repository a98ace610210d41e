"""The snippet model as dense tensors with automatic gradients: the oracle and the baseline."""

import numpy as np

from oncosift.network import load_keras
from oncosift.repertoire.residues import ATCHLEY


def descend_densely(samples, labels, weights, steps):
    """As ``snippet_search.descend``."""
    return dense_descent(samples, labels, weights)(steps)


def dense_descent(samples, labels, weights):
    """A function that takes more steps, and returns the weights and losses reached."""
    keras = load_keras()
    import tensorflow as tf

    factors = [tf.constant(ATCHLEY[sample].reshape(-1, 30)) for sample in samples]
    variable = tf.Variable(weights.T)
    targets = np.repeat(labels[:, None], len(weights), axis=1).astype("float32")
    optimizer = keras.optimizers.Adam(0.01, epsilon=1e-8)

    def losses():
        logits = (
            tf.stack([tf.reduce_max(sample @ variable[:30], axis=0) for sample in factors]) + variable[30]
        )
        return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, logits), axis=0)

    @tf.function(autograph=False)
    def step():
        with tf.GradientTape() as tape:
            total = tf.reduce_sum(losses())
        optimizer.apply_gradients([(tape.gradient(total, variable), variable)])

    def run(steps):
        for _ in range(steps):
            step()
        return variable.numpy().T, losses().numpy()

    return run

"""Each classifier's probabilities from its arrays, without scikit-learn. Columns follow ``classes``."""

import numpy as np

from oncosift.model_folder import Arrays


def logistic(arrays: Arrays, z: np.ndarray) -> np.ndarray:
    logits = z @ arrays["weights"].T + arrays["intercepts"]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def forest(arrays: Arrays, z: np.ndarray) -> np.ndarray:
    """``shares`` has each node's share of each class."""
    from oncosift.stats.trees import sum_of_leaves

    return sum_of_leaves(arrays, z, arrays["shares"]) / len(arrays["sizes"])


def svm_margins(arrays: Arrays, z: np.ndarray) -> np.ndarray:
    """Samples x classes: the decision value of each class's RBF machine against the rest."""
    support, z = arrays["support"].astype(float), z.astype(float)
    distances = np.square(z).sum(axis=1)[:, None] + np.square(support).sum(axis=1) - 2 * z @ support.T
    return np.exp(-arrays["gamma"] * distances) @ arrays["duals"].T + arrays["offsets"]


def svm(arrays: Arrays, z: np.ndarray) -> np.ndarray:
    return logistic(arrays, svm_margins(arrays, z))


def probabilities(classifier: str, arrays: Arrays, z: np.ndarray, k: int) -> np.ndarray:
    """Samples x k, from the samples' z-scores on the markers."""
    found = np.zeros((len(z), k))
    found[:, arrays["classes"]] = {"logistic": logistic, "forest": forest, "svm": svm}[classifier](arrays, z)
    return found

"""Decision trees as plain arrays, and the one function that walks them. Importing this loads Numba."""

from collections.abc import Iterable
from typing import Any

import numba
import numpy as np

from oncosift.model_folder import Arrays

_FIELDS = {"left": np.int32, "right": np.int32, "feature": np.int32, "value": np.float32}


def pack(trees: Iterable[Arrays], before: Arrays | None = None) -> Arrays:
    """Join trees end to end, after any that are already packed.

    In a tree, ``left`` and ``right`` count from its root, and are -1 at a leaf. ``value`` is a leaf's output
    or a split's threshold: a smaller feature goes left.
    """
    parts = [tree | {"sizes": np.array([len(tree["left"])])} for tree in trees]
    parts = [before, *parts] if before else parts
    return {
        name: np.concatenate([part[name] for part in parts]).astype(kind)
        for name, kind in (_FIELDS | {"sizes": np.int32}).items()
    }


def pack_forest(forest: Any) -> Arrays:
    """A scikit-learn forest, packed. Each leaf gives its share of the last class."""
    return pack(
        {
            "left": tree.children_left,
            "right": tree.children_right,
            "feature": tree.feature,
            "value": np.where(tree.children_left < 0, tree.value[:, 0, -1], just_above(tree.threshold)),
        }
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    )


def just_above(thresholds: np.ndarray) -> np.ndarray:
    """The next float32, since scikit-learn sends a feature that equals its threshold left."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, rounded, np.nextafter(rounded, np.float32(np.inf)))


def sum_of_trees(trees: Arrays, matrix: np.ndarray) -> np.ndarray:
    return sum_of_leaves(trees, matrix, trees["value"][:, None])[:, 0]


def sum_of_leaves(trees: Arrays, matrix: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """For each row of ``matrix``, the sum of ``outputs``, which is nodes x outputs, over its leaves."""
    matrix, outputs = np.ascontiguousarray(matrix, np.float32), np.ascontiguousarray(outputs)
    return _walk(matrix, outputs, trees["sizes"], *(trees[name] for name in _FIELDS))


@numba.njit(cache=True)
def _walk(
    matrix: np.ndarray,
    outputs: np.ndarray,
    sizes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    totals = np.zeros((len(matrix), outputs.shape[1]))
    for block in range(0, len(matrix), 1024):  # A block of rows stays in the cache for all trees.
        root = 0
        for size in sizes:
            for row in range(block, min(block + 1024, len(matrix))):
                node = root
                while left[node] >= 0:
                    low = matrix[row, feature[node]] < value[node]
                    node = root + right[node] + low * (left[node] - right[node])
                for output in range(outputs.shape[1]):
                    totals[row, output] += outputs[node, output]
            root += size
    return totals

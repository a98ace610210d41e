"""Decision trees as plain arrays, and their one predictor."""

from collections.abc import Iterable

import numba
import numpy as np

from oncosift.model_folder import Arrays

_FIELDS = {"left": np.int32, "right": np.int32, "feature": np.int16, "value": np.float32}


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


def sum_of_trees(trees: Arrays, matrix: np.ndarray) -> np.ndarray:
    return _walk(np.ascontiguousarray(matrix, np.float32), trees["sizes"], *(trees[name] for name in _FIELDS))


@numba.njit(cache=True)
def _walk(
    matrix: np.ndarray,
    sizes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(len(matrix))
    for block in range(0, len(matrix), 1024):  # A block of rows stays in the cache for all trees.
        root = 0
        for size in sizes:
            for row in range(block, min(block + 1024, len(matrix))):
                node = root
                while left[node] >= 0:
                    low = matrix[row, feature[node]] < value[node]
                    node = root + right[node] + low * (left[node] - right[node])
                totals[row] += value[node]
            root += size
    return totals

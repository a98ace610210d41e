"""Full-batch Adam for the snippet model, on many restarts at once.

Only a sample's top snippet has a gradient, and a snippet's score is the sum of three look-ups in tables of
residue pairs. Restarts lie side by side in those tables, so one vector instruction serves many.
"""

from collections.abc import Sequence

import numba
import numpy as np

from oncosift.repertoire.residues import ATCHLEY

_LANES = 128  # Restarts that descend together. Their tables fit in the processor's second cache.
_BLOCK = 16  # Snippets between checks for a new best.
_RATE, _BETA1, _BETA2, _EPSILON = 0.01, 0.9, 0.999, 1e-8


def descend(
    samples: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the mean cross-entropy from each row of ``weights``. Returns those reached, and their losses.

    Each sample is an array of snippets by six residues, and the two classes weigh the same.
    """
    padded = [np.pad(sample, ((0, -len(sample) % _BLOCK), (0, 0)), "edge") for sample in samples]
    bounds = np.cumsum([0, *(len(sample) // _BLOCK for sample in padded)])
    residues = np.concatenate(padded).astype(np.uint16)
    pairs = residues[:, 0::2] * 20 + residues[:, 1::2] + np.array([0, 400, 800], np.uint16)
    pairs = np.ascontiguousarray(pairs).reshape(-1, _BLOCK, 3)
    reached, losses = [], []
    for first in range(0, len(weights), _LANES):
        lanes = np.resize(weights[first : first + _LANES], (_LANES, weights.shape[1])).T.copy()
        losses.append(_adam(pairs, bounds, labels.astype(np.float32), ATCHLEY, lanes, steps))
        reached.append(lanes.T)
    return np.concatenate(reached)[: len(weights)], np.concatenate(losses)[: len(weights)]


@numba.njit(cache=True, error_model="numpy")
def _adam(
    pairs: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    factors: np.ndarray,
    weights: np.ndarray,
    steps: int,
) -> np.ndarray:
    """Update ``weights`` (31 by lanes) in place, and return each lane's final loss."""
    storage = np.empty(1201 * _LANES, np.float32)
    skew = -np.int64(storage.ctypes.data) % 64 // 4  # Start each row on a cache line.
    table = storage[skew : skew + 1200 * _LANES].reshape(1200, _LANES)
    best, where = np.empty(_LANES, np.float32), np.empty(_LANES, np.int32)
    mean, square, loss = np.zeros(weights.shape), np.zeros(weights.shape), np.zeros(_LANES)
    for step in range(1, steps + 2):
        _fill_table(table, weights, factors)
        gradient, errors = np.zeros(weights.shape, np.float32), np.zeros((6, 20, _LANES), np.float32)
        for sample in range(len(labels)):
            _scan(table, pairs, bounds[sample], bounds[sample + 1], best, where)
            balance = len(labels) / 2 / (labels == labels[sample]).sum()
            for lane in range(_LANES):
                logit = best[lane] + weights[30, lane]
                if step > steps:
                    loss[lane] += balance * (np.logaddexp(0, logit) - labels[sample] * logit)
                error = balance * (1 / (1 + np.exp(-logit)) - labels[sample]) / len(labels)
                block = where[lane]
                top = _top_of_block(table, pairs, block, lane, best[lane])
                for third in range(3):
                    pair = pairs[block, top, third] - 400 * third
                    errors[2 * third, pair // 20, lane] += error
                    errors[2 * third + 1, pair % 20, lane] += error
                gradient[30, lane] += error
        for row in range(30):
            for residue in range(20):
                for lane in range(_LANES):
                    gradient[row, lane] += errors[row // 5, residue, lane] * factors[residue, row % 5]
        if step <= steps:
            rate = _RATE * np.sqrt(1 - _BETA2**step) / (1 - _BETA1**step)
            for row in range(len(weights)):
                for lane in range(_LANES):
                    mean[row, lane] += (1 - _BETA1) * (gradient[row, lane] - mean[row, lane])
                    square[row, lane] += (1 - _BETA2) * (gradient[row, lane] ** 2 - square[row, lane])
                    weights[row, lane] -= rate * mean[row, lane] / (np.sqrt(square[row, lane]) + _EPSILON)
    return loss / len(labels)


@numba.njit(cache=True)
def _fill_table(table: np.ndarray, weights: np.ndarray, factors: np.ndarray) -> None:
    single = np.zeros((6, 20, _LANES), np.float32)
    for place in range(6):
        for residue in range(20):
            for factor in range(5):
                for lane in range(_LANES):
                    single[place, residue, lane] += (
                        weights[5 * place + factor, lane] * factors[residue, factor]
                    )
    rows = table.reshape(3, 20, 20, _LANES)
    for third in range(3):
        for first in range(20):
            for second in range(20):
                for lane in range(_LANES):
                    rows[third, first, second, lane] = (
                        single[2 * third, first, lane] + single[2 * third + 1, second, lane]
                    )


@numba.njit(cache=True, fastmath={"nnan", "nsz"})
def _scan(
    rows: np.ndarray, pairs: np.ndarray, first: int, last: int, best: np.ndarray, where: np.ndarray
) -> None:
    """Each lane's highest score in these blocks, and the block that has it."""
    peak = np.empty(_LANES, np.float32)
    best[:] = peak[:] = -3e38
    for block in range(first, last):
        for snippet in range(0, _BLOCK, 4):
            a, b = _pairs_of(pairs, block, snippet), _pairs_of(pairs, block, snippet + 1)
            c, d = _pairs_of(pairs, block, snippet + 2), _pairs_of(pairs, block, snippet + 3)
            for lane in range(_LANES):
                first_two = max(_score(rows, a, lane), _score(rows, b, lane))
                peak[lane] = max(
                    peak[lane], max(first_two, max(_score(rows, c, lane), _score(rows, d, lane)))
                )
        for lane in range(_LANES):
            where[lane] = block if peak[lane] > best[lane] else where[lane]
            best[lane] = peak[lane]


@numba.njit(cache=True, inline="always")
def _top_of_block(rows: np.ndarray, pairs: np.ndarray, block: int, lane: int, score: float) -> int:
    for snippet in range(_BLOCK - 1):
        if _score(rows, _pairs_of(pairs, block, snippet), lane) == score:
            return snippet
    return _BLOCK - 1


@numba.njit(cache=True, inline="always")
def _pairs_of(pairs: np.ndarray, block: int, snippet: int) -> tuple[int, int, int]:
    return pairs[block, snippet, 0], pairs[block, snippet, 1], pairs[block, snippet, 2]


@numba.njit(cache=True, inline="always")
def _score(rows: np.ndarray, pairs: tuple[int, int, int], lane: int) -> float:
    return rows[pairs[0], lane] + rows[pairs[1], lane] + rows[pairs[2], lane]

"""The test against chance that swaps the two labels of whole patients."""

import numpy as np
from numpy.typing import ArrayLike

# Shared training patients double the variance. They also skew it to the right, the side that is tested:
# with 2, up to 7% of null cohorts pass at 0.05.
_TAIL_VARIANCE = 2.5
_BATCH = 1 << 16


def swap_test(effects: ArrayLike, permutations: int, seed: int, cross_validated: bool = False) -> float:
    """The one-sided p-value that patients' effects are above zero.

    An effect changes sign when a patient's labels are swapped, as AUC - 0.5 does. The statistic is Student's
    t, which ``cross_validated`` divides by the square root of 2.5. The test is exact when there are no
    more patterns of swaps than ``permutations``.
    """
    values = np.sort(np.asarray(effects, dtype=float))
    count = len(values)
    if not count:
        return np.nan
    scale = np.sqrt(count * (values**2).sum())
    if scale < 1e-12:
        return 1.0
    # Swaps keep the sum of squares, so t rises with the sum: t ** 2 = (n - 1) * u ** 2 / (1 - u ** 2).
    u = values.sum() / scale
    if cross_validated and u > 0:
        u /= np.sqrt(_TAIL_VARIANCE * (1 - u**2) + u**2)
    threshold = (u - 1e-9) * scale

    if 2**count <= permutations:
        return float((signed_sums(values) >= threshold).mean())
    tables = [signed_sums(values[start : start + 8]) for start in range(0, count, 8)]
    rng = np.random.default_rng(seed)
    reached = 0
    for done in range(0, permutations, _BATCH):
        size = min(_BATCH, permutations - done)
        sums = sum(table[rng.integers(len(table), size=size, dtype=np.uint8)] for table in tables)
        reached += int(np.count_nonzero(sums >= threshold))
    return (reached + 1) / (permutations + 1)


def signed_sums(values: np.ndarray) -> np.ndarray:
    """The sum of the values under every pattern of signs."""
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
    return sums

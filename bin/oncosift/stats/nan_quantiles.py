"""Quantiles of a matrix with gaps."""

import numpy as np


def quantiles(values: np.ndarray, shares: tuple[float, ...], axis: int) -> np.ndarray:
    """``np.nanquantile`` by one sort, and NaN without a warning where there is no value."""
    ordered = np.sort(np.moveaxis(values, axis, 1), axis=1)
    last = (np.count_nonzero(~np.isnan(ordered), axis=1) - 1).clip(0)
    places = np.multiply.outer(shares, last)
    rows = np.arange(len(ordered))
    below, above = ordered[rows, np.floor(places).astype(int)], ordered[rows, np.ceil(places).astype(int)]
    return below + (above - below) * (places % 1)


def medians(values: np.ndarray, axis: int) -> np.ndarray:
    return quantiles(values, (0.5,), axis)[0]

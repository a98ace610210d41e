"""Take loading and batch out of a cohort's values, and find the features that say nothing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.stats.gaps import medians, quantiles
from oncosift.subtype.scaling import reference_profile

SMALLEST_BATCH = 3
_NEGLIGIBLE = 0.05  # of the upper quartile of the features' standard deviations
_LEAST_OF_LOADING = 1 / 3  # of the standard deviation of the samples' shifts
_FLOOR_SHARE = 0.1
_FEWEST_TIED = 3


class Normalised(NamedTuple):
    """``offsets`` is batches x features: what was subtracted from each batch's samples."""

    values: pd.DataFrame
    offsets: np.ndarray


def normalise(values: pd.DataFrame, batch: np.ndarray, training: np.ndarray) -> Normalised:
    """Centre the samples, and move each batch's feature means to those of all the ``training`` samples.

    Batches are numbered, with -1 for none. A batch's mean is that of its training samples, or of all
    its samples if it is new. A mean of under three values says too little, and moves nothing.
    """
    matrix = values.to_numpy(float)
    fixed = _fixed_values(matrix, training)
    centred = np.where(fixed, matrix, matrix - _shifts(matrix, fixed, training)[:, None])
    target = _means(centred[training])
    offsets = np.zeros((batch.max(initial=-1) + 1, matrix.shape[1]))
    for number in np.unique(batch[batch >= 0]):
        members = batch == number
        known = members & training if (members & training).any() else members
        offsets[number] = np.nan_to_num(_means(centred[known]) - target)
        centred[members] -= offsets[number]
    return Normalised(pd.DataFrame(centred, values.index, values.columns), offsets)


def varying_features(values: np.ndarray, share: float) -> np.ndarray:
    """Which features are not constant, or nearly so. Centring would turn the others into copies of loading.

    A feature must lie away from its median, or have a gap, in ``share`` of the samples. It must also vary
    by a fair part of what loading alone makes every measured feature vary.
    """
    sd = pd.DataFrame(values).std().to_numpy()
    if not (sd > 0).any():
        return sd > 0
    negligible = _NEGLIGIBLE * np.quantile(sd[sd > 0], 0.75)
    near = np.abs(values - medians(values, axis=0)) <= negligible
    varying = (sd > negligible) & (np.sum(~near, axis=0) >= max(1, int(share * len(values) + 1e-9)))
    everyone, rest = np.ones(len(values), bool), values[:, varying]
    if not rest.size:
        return varying
    lower, upper = np.quantile(_shifts(rest, _fixed_values(rest, everyone), everyone), (0.16, 0.84))
    return varying & (sd >= _LEAST_OF_LOADING * (upper - lower) / 2)


def _fixed_values(values: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The values that do not move with loading: a floor such as a count of 0, or a feature's usual value."""
    least, median = quantiles(values[training], (0, 0.5), axis=0)
    fixed = np.zeros(values.shape, bool)
    for level, share in ((least, _FLOOR_SHARE), (median, 0.5)):
        tied = values == level
        fixed |= tied & (tied[training].sum(axis=0) >= max(_FEWEST_TIED, share * training.sum()))
    return fixed


def _shifts(values: np.ndarray, fixed: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Each sample's median difference from the training samples' profile, over the values that can move."""
    free = np.where(fixed, np.nan, values)
    return np.nan_to_num(medians(free - reference_profile(free[training]), axis=1))


def _means(values: np.ndarray) -> np.ndarray:
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts >= SMALLEST_BATCH, counts, np.nan)

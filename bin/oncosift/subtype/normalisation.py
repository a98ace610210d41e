"""Take loading and batch out of a cohort's values, and find the features that say nothing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.stats.nan_quantiles import medians, quantiles
from oncosift.subtype.scaling import centre_samples, reference_profile

SMALLEST_BATCH = 3
_NEGLIGIBLE = 0.05  # of the upper quartile of the features' standard deviations
_MOST_INFLATION = 2  # of a feature's variance, by centring
_FLOOR_SHARE = 0.1
_FEWEST_TIED = 3


class Normalised(NamedTuple):
    """``offsets`` is batches x features: what was subtracted from each batch's samples."""

    values: pd.DataFrame
    offsets: np.ndarray


def normalise(
    values: pd.DataFrame, batch: np.ndarray, training: np.ndarray, layer: np.ndarray | None = None
) -> Normalised:
    """Centre the samples, and move each batch's feature means to those of all the ``training`` samples.

    Batches are numbered, with -1 for none. A batch's mean is that of its training samples, or of all
    its samples if it is new. A mean of under three values says too little, and moves nothing.
    Each ``layer`` of features is centred on its own.
    """
    matrix = values.to_numpy(float)
    if layer is None or not layer.any():
        centred = _centred(matrix, training)
    else:
        centred = np.empty_like(matrix)
        for number in np.unique(layer):
            centred[:, layer == number] = _centred(matrix[:, layer == number], training)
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

    A feature must lie away from its median, or have a gap, in ``share`` of the samples. Centring must
    not inflate its variance either, as it does to a feature that does not move with loading.
    """
    sd = pd.DataFrame(values).std().to_numpy()
    if not (sd > 0).any():
        return sd > 0
    negligible = _NEGLIGIBLE * np.quantile(sd[sd > 0], 0.75)
    near = np.abs(values - medians(values, axis=0)) <= negligible
    varying = (sd > negligible) & (np.sum(~near, axis=0) >= max(1, int(share * len(values) + 1e-9)))
    if varying.any():
        rest, everyone = values[:, varying], np.ones(len(values), bool)
        fixed = _fixed_values(rest, everyone)
        before, after = (pd.DataFrame(one).mask(fixed).var() for one in (rest, _centred(rest, everyone)))
        # A feature that is either off or on varies by more than its values above the floor do.
        inflated = after > _MOST_INFLATION * before
        varying[varying] = ~(inflated & (after > sd[varying] ** 2)).to_numpy()
    return varying


def _centred(values: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The samples centred on the training samples' profile, in the values that can move."""
    fixed = _fixed_values(values, training)
    free = np.where(fixed, np.nan, values)
    return np.where(fixed, values, centre_samples(free, reference_profile(free[training])))


def _fixed_values(values: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The values that do not move with loading: a floor such as a count of 0, or a feature's usual value."""
    least, median = quantiles(values[training], (0, 0.5), axis=0)
    fixed = np.zeros(values.shape, bool)
    for level, share in ((least, _FLOOR_SHARE), (median, 0.5)):
        tied = values == level
        fixed |= tied & (tied[training].sum(axis=0) >= max(_FEWEST_TIED, share * training.sum()))
    return fixed


def _means(values: np.ndarray) -> np.ndarray:
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts >= SMALLEST_BATCH, counts, np.nan)

"""Sequencing counts: how they are told from intensities, and their values on the log2 scale."""

import numpy as np

_SMALL = 100
_WHOLE_SHARE = 0.25  # Of small estimated counts, as RSEM and salmon write them, at least this many are whole.
_USUAL_COUNT = 5_000  # The median of a table of counts lies below this, and of whole intensities far above.
FEW_READS = 10
_UNCAPPED = 0.99
_MEAN_COUNT = 100
_SHALLOW = 0.1
_EXPRESSING = 0.05


def are_counts(positive: np.ndarray) -> bool:
    """Whether the positive values of a linear matrix are numbers of reads."""
    if (positive % 1 == 0).all() and np.median(positive) < _USUAL_COUNT:
        return True
    small = positive[positive <= _SMALL]
    whole = small[small % 1 == 0]
    return bool(
        len(small) >= 0.01 * len(positive)
        and len(whole) >= _WHOLE_SHARE * len(small)
        # One whole value, over and over, is a floor that was put in place of the gaps.
        and len(np.unique(whole[whole <= FEW_READS])) >= FEW_READS / 2
    )


def depths(counts: np.ndarray) -> np.ndarray:
    """Each sample's (row's) mean count, or NaN if it has no reads.

    The top hundredth of the features are capped, since a few, such as albumin, can take most reads.
    """
    found = np.full(len(counts), np.nan)
    for at in np.flatnonzero((counts > 0).any(axis=1)):
        known = counts[at][np.isfinite(counts[at])]
        found[at] = np.minimum(known, max(np.quantile(known, _UNCAPPED), 1)).mean()
    return found


def log_counts(counts: np.ndarray) -> np.ndarray:
    """log2(1 + count), once each sample is scaled to the same depth. No sample affects another.

    The 1 is added after scaling, so that no reads give 0 at any depth.
    """
    return np.log2(1 + counts * (_MEAN_COUNT / depths(counts))[:, None])


def well_counted(values: np.ndarray, sample_depths: np.ndarray) -> np.ndarray:
    """Which columns of ``log_counts`` reach, in some samples, a level that a shallow library can measure.

    Below it, whether a gene reads 0 depends on library size, and many such genes would cluster by it.
    """
    least = np.log2(1 + FEW_READS * _MEAN_COUNT / np.quantile(sample_depths, _SHALLOW))
    return (values >= least).mean(axis=0) >= _EXPRESSING

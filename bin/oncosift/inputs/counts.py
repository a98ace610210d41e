"""Sequencing counts: how they are told from intensities, and their values on the log2 scale."""

import numpy as np

_SMALL = 100
_WHOLE_SHARE = 0.25  # Of small estimated counts, as RSEM and salmon write them, at least this many are whole.
_USUAL_COUNT = 5_000  # The median of a table of counts lies below this, and of whole intensities far above.
_FEW_READS = 10
_UNCAPPED = 0.99
_MEAN_COUNT = 100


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
        and len(np.unique(whole[whole <= _FEW_READS])) >= _FEW_READS / 2
    )


def log_counts(counts: np.ndarray) -> np.ndarray:
    """log2(1 + count), once each sample (row) is scaled to the same mean count. No sample affects another.

    The 1 is added after scaling, so that no reads give 0 at any depth. The mean caps the highest hundredth
    of the features, because a few, such as albumin or haemoglobin, can take most of a library.
    """
    values = np.full(counts.shape, np.nan)
    for row, sample in zip(values, counts, strict=True):
        if (sample > 0).any():
            known = sample[np.isfinite(sample)]
            depth = np.minimum(known, max(np.quantile(known, _UNCAPPED), 1)).mean()
            row[:] = np.log2(1 + sample * (_MEAN_COUNT / depth))
    return values

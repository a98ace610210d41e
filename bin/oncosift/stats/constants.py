"""The numbers that every test and interval shares."""

from oncosift.formatting import ALPHA

__all__ = ["ALPHA", "FOLD_VARIANCE", "Z_95"]

Z_95 = 1.959963984540054  # standard errors from an estimate to each of its 95% limits
FOLD_VARIANCE = 2.0  # allows for folds that share training patients, whose errors are correlated

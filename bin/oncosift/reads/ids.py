"""AIRR needs sequence ids to be distinct."""

import numpy as np
import pandas as pd

_TEXT = pd.StringDtype("pyarrow")


def unique_ids(ids: pd.Series) -> pd.Series:
    """The ids, with the row's number on any that is missing or repeats an earlier one."""
    ids = ids.astype(_TEXT)
    while (taken := ids.isna() | ids.duplicated()).any():
        numbers = pd.Series(np.arange(1, len(ids) + 1), ids.index).astype(_TEXT)
        ids = ids.mask(taken, ids.fillna("sequence") + "_" + numbers)
    return ids

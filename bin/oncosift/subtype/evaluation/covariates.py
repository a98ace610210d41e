"""Clinical columns as terms of a Cox model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

EVENTS_PER_TERM = 3
_PATIENTS_PER_LEVEL = 5


@dataclass(frozen=True)
class Terms:
    """``values`` has a row for each ``complete`` patient, and a column for each (covariate, contrast) label.

    ``left_out`` says why a covariate is not among those ``used``.
    """

    values: np.ndarray
    labels: list[tuple[str, str]]
    complete: np.ndarray
    used: list[str]
    left_out: dict[str, str]


def encode(covariates: pd.DataFrame) -> Terms:
    """A number is one term; a category has one for each level but its most common."""
    faults = {name: _fault(column) for name, column in covariates.items()}
    used = [name for name, fault in faults.items() if not fault]
    complete = covariates[used].notna().all(axis=1).to_numpy()
    columns = {}
    for name, column in covariates.loc[complete, used].items():
        if pd.api.types.is_numeric_dtype(column):
            columns[name, "per unit"] = column.to_numpy(dtype=float)
        elif len(column):
            reference = column.mode().iloc[0]
            for level in sorted(set(column) - {reference}):
                columns[name, f"{level} against {reference}"] = (column == level).to_numpy(dtype=float)
    values = np.column_stack([np.empty((complete.sum(), 0)), *columns.values()])
    return Terms(values, list(columns), complete, used, {name: why for name, why in faults.items() if why})


def numbers_where_possible(columns: pd.DataFrame) -> pd.DataFrame:
    """One set's columns: numbers if all of its values are, however the other set has them."""
    numbers = {label: pd.to_numeric(column, errors="coerce") for label, column in columns.items()}
    complete = {
        label: own for label, own in numbers.items() if np.isfinite(own).sum() == columns[label].count()
    }
    return pd.DataFrame({label: complete.get(label, columns[label]) for label in columns}, columns.index)


def too_few_events(events: int, terms: int) -> str | None:
    """Why a model of this size is not fitted, if it is not."""
    if events >= EVENTS_PER_TERM * terms:
        return None
    return f"{events} events are too few for a model of {terms} terms"


def _fault(column: pd.Series) -> str | None:
    known, levels = column.count(), column.nunique()
    if 2 * known < len(column):
        return "it is missing for most patients"
    if levels < 2:
        return "it has only one value"
    if not pd.api.types.is_numeric_dtype(column) and levels > max(2, known / _PATIENTS_PER_LEVEL):
        return f"it is text with {levels} different values"
    return None

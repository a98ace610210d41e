"""Who the patients are: clinical columns by set, and cross-tables with the subtypes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from oncosift.stats.association import association_with_numbers
from oncosift.subtype.evaluation.labels import MISSING, OTHER

_MOST_LEVELS = 12
_MOST_CODES = 6
_RANDOM_TABLES = 9_999


def as_categories(column: pd.Series) -> pd.Series | None:
    """The column's levels as text, with rare ones pooled; None for a measurement such as age."""
    if pd.api.types.is_numeric_dtype(column):
        known = column.dropna()
        if known.nunique() > _MOST_CODES or (known % 1 != 0).any():
            return None
        column = column.map("{:.0f}".format, na_action="ignore")
    return pool_rare(column, _MOST_LEVELS)


def pool_rare(column: pd.Series, most: int) -> pd.Series:
    """Text with only its most common levels told apart."""
    common = column.value_counts().sort_index().nlargest(most).index
    return column.astype(object).where(column.isin(common) | column.isna(), OTHER)


def as_numbers(columns: pd.DataFrame) -> pd.DataFrame:
    """A column for each (variable, level): a measurement itself with level "", or a level's indicator."""
    numbers = {}
    for name, column in columns.items():
        levels = as_categories(column)
        if levels is None:
            numbers[name, ""] = column
        else:
            for level in sorted(levels.dropna().unique()):
                numbers[name, level] = (levels == level).astype(float).where(levels.notna())
    return pd.DataFrame(numbers, index=columns.index)


def describe(columns: pd.DataFrame, groups: Mapping[str, np.ndarray]) -> list[dict[str, Any]]:
    """For each column and group of patients, a measurement's quartiles or each level's count."""
    rows: list[dict[str, Any]] = []
    groups = {group: members for group, members in groups.items() if members.any()}
    for name, column in columns.items():
        levels = as_categories(column)
        counted = (
            [] if levels is None else [(level, levels == level) for level in sorted(levels.dropna().unique())]
        )
        counted += [(MISSING, column.isna())] if column.isna().any() else []
        for group, members in groups.items():
            row = {"group": group, "variable": name}
            if levels is None:
                known = column[members].dropna()
                quartiles = dict(zip(("q1", "median", "q3"), known.quantile([0.25, 0.5, 0.75]), strict=True))
                rows.append(row | {"n": len(known)} | quartiles)
            for level, has in counted:
                rows.append(
                    row | {"level": level, "n": has[members].sum(), "percent": 100 * has[members].mean()}
                )
    return rows


def association_p(column: pd.Series, subtype: np.ndarray, seed: int) -> float:
    """Kruskal-Wallis for a measurement; else chi-square, against random tables if any cell is sparse."""
    levels = as_categories(column)
    known = column.notna().to_numpy()
    values, subtype = (column if levels is None else levels)[known], subtype[known]
    if values.nunique() < 2 or len(set(subtype)) < 2:
        return np.nan
    if levels is None:
        return association_with_numbers(pd.factorize(subtype)[0], values.to_numpy(float)).p_value
    table = pd.crosstab(values.to_numpy(), subtype).to_numpy()
    chi2, p_value, _, expected = stats.chi2_contingency(table, correction=False)
    if expected.min() >= 5:
        return float(p_value)
    drawn = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=seed).rvs(_RANDOM_TABLES)
    as_far = ((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) >= chi2 - 1e-9
    return float((as_far.sum() + 1) / (_RANDOM_TABLES + 1))

"""An expression table and a clinical table, matched sample by sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from oncosift.inputs.clinical import Clinical
from oncosift.inputs.expression import Expression
from oncosift.settings.inputs import CohortFiles


@dataclass(frozen=True)
class Cohort:
    """``expression.values``, ``clinical.outcome`` and ``clinical.columns`` share one sorted index.

    ``summary`` is JSON-able and describes the files as read, before matching or any selection:
    ``{"expression": Expression.summary(), "clinical": Clinical.summary(), "matching": {"matched": n,
    "events": n, "only_expression": [ids], "only_clinical": [ids], "notes": [sentences]}}``.
    """

    expression: Expression
    clinical: Clinical
    summary: dict[str, Any]

    def take(self, rows: pd.Series) -> "Cohort":
        """The samples where a boolean series is true."""
        raise NotImplementedError


def read_cohort(
    files: CohortFiles, paths: Mapping[str, Path], columns: Sequence[str] = (), prefix: str = ""
) -> Cohort:
    """Read and match the files. ``paths`` has expression, clinical, and any feature_symbols and sample_map.

    ``columns`` are the covariates and the batch, subset and validation columns; a missing one is a fault.
    """
    raise NotImplementedError


def select(cohort: Cohort, selection: str, option: str = "--subset") -> pd.Series:
    """Which samples have ``COLUMN=A,B``. The column must be among those that the cohort was read with."""
    raise NotImplementedError


def match_features(symbols: pd.Series, other: Expression) -> pd.DataFrame:
    """``other.values`` under the feature ids that index ``symbols``, matched by id or else by symbol.

    Features with no match are left out; the rest keep the order of ``symbols``.
    """
    raise NotImplementedError


def match_cohorts(discovery: Cohort, validation: Cohort) -> Cohort:
    """The validation cohort with the discovery cohort's feature ids (those it has) and unit of time.

    Its summary gains ``"shared_features": n``. A sample in both, or too few shared features, is a fault.
    """
    raise NotImplementedError

"""Names and numbers as the verdict and the report write them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

ALPHA = 0.05
SUBTYPE = "subtype found"
MISSING, OTHER, PATIENTS, REST = "(missing)", "(other)", "patients", "rest"
SET_NAMES = {
    "discovery": "the discovery set",
    "heldout": "the held-out folds",
    "validation": "the validation set",
}
CLASSIFIER_NAMES = {
    "logistic": "logistic regression",
    "forest": "random forest",
    "svm": "support vector machine",
}


def p_number(p_value: float | None) -> str:
    """Two figures, and more where two would put the value on the wrong side of 0.05."""
    if p_value is None or pd.isna(p_value):
        return "\N{EN DASH}"
    if p_value < 0.0001:
        return "< 0.0001"
    if ALPHA * 0.99 <= p_value < ALPHA:
        return f"{math.floor(p_value * 1e4) / 1e4:.4f}"
    return f"{p_value:#.2g}"


def p_text(p_value: float) -> str:
    number = p_number(p_value)
    return f"p {number}" if number.startswith("<") else f"p = {number}"


def ratio_number(ratio: float) -> str:
    if ratio >= 100:
        return f"{ratio:,.0f}" if ratio < 10_000 else "> 10,000"
    return f"{ratio:.2f}" if ratio >= 0.095 else f"{ratio:.2g}"


def ratio_text(row: Mapping[str, Any], layout: str = "{} ({} to {})") -> str:
    """A hazard ratio and its limits."""
    if pd.isna(row["hazard_ratio"]):
        return "\N{EN DASH}"
    return layout.format(*(ratio_number(row[key]) for key in ("hazard_ratio", "ci_low", "ci_high")))


def display_names(features: pd.DataFrame) -> pd.Series:
    """Each row's symbol, or its feature id where it has none."""
    return features["symbol"].where(features["symbol"].notna(), features["feature"]).astype(str)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: Iterable[str]) -> str:
    """``a, b and c``."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last

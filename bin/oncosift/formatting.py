"""Counts, lists and p-values as messages, verdicts and reports write them."""

import math
from collections.abc import Iterable

ALPHA = 0.05  # below this, a verdict calls a result significant


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: Iterable[str]) -> str:
    """``a, b and c``."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def p_number(p_value: float | None) -> str:
    """Two figures, and more where two would put the value on the wrong side of 0.05."""
    if p_value is None or math.isnan(p_value):
        return "\N{EN DASH}"
    if p_value < 0.0001:
        return "< 0.0001"
    if ALPHA * 0.99 <= p_value < ALPHA:
        return f"{math.floor(p_value * 1e4) / 1e4:.4f}"
    return f"{p_value:#.2g}"


def p_text(p_value: float) -> str:
    number = p_number(p_value)
    return f"p {number}" if number.startswith("<") else f"p = {number}"

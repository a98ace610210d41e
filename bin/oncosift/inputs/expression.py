"""An expression table of any supported format, as samples by features on the log2 scale."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd


@dataclass(frozen=True)
class Expression:
    """``values`` is samples by features, both sorted, in log2 with NaN for not detected.

    ``symbols`` has a gene symbol for every feature, indexed by feature, and the id itself where none is
    known. ``scale`` is the file's scale, and ``scale_reason`` a sentence on how it was found or assumed.
    """

    values: pd.DataFrame
    symbols: pd.Series
    format: str
    quantity: str
    scale: Literal["linear", "log2", "log10", "ln"]
    scale_reason: str
    kind: Literal["intensities", "ratios"]
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """JSON-able: features, samples, format, quantity, scale, scale_reason, kind, missing, notes."""
        raise NotImplementedError


def read_expression(
    path: Path,
    scale: str = "auto",
    feature_symbols: Path | None = None,
    sample_map: Path | None = None,
    known_samples: Collection[str] = (),
    known_features: Collection[str] = (),
    prefix: str = "",
) -> Expression:
    """Read a table. Known sample ids, or feature ids and symbols, settle which way round a matrix is."""
    raise NotImplementedError

"""The saved subtype model: markers, their scaling, their batch offsets and a classifier."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.model_folder import Arrays, load_model, read_header, save_model
from oncosift.settings.subtype import NewData
from oncosift.subtype.classifiers.arrays import probabilities
from oncosift.subtype.panel import Measured, Panel
from oncosift.subtype.scaling import Scaling

_PLAIN = ("k", "embedding", "classifier", "scale", "zero_is_gap", "batch_column", "batches")
_APART_FROM_ZERO = 0.5


def lies_above_zero(values: np.ndarray) -> bool:
    """Whether logarithms stay so far above 0 that a 0 among them can only stand for a gap."""
    return bool(np.nanmin(values) > 0 and np.nanquantile(values, 0.01) > _APART_FROM_ZERO)


class Reading(NamedTuple):
    """What PREPARE learns of how to read a new file, in the terms of ``SubtypeModel``."""

    zero_is_gap: bool
    batches: list[str]


@dataclass(frozen=True)
class SubtypeModel:
    """``symbols`` is indexed by the features of ``panel``, and ``markers`` are places among them.

    The panel is the markers, except in a model of format 1, which has all the clustered features.
    ``detection`` is how often each marker was measured, in the subtype that has it least. ``scale`` is
    that of the training file, and ``zero_is_gap`` says how to read a logarithm of 0. ``offsets`` has a row
    for each of the ``batches`` of ``batch_column``, which is None if batches were not centred.
    """

    symbols: pd.Series
    panel: Panel
    markers: np.ndarray
    detection: np.ndarray
    classifier: str
    arrays: Arrays
    k: int
    embedding: str
    scale: str
    zero_is_gap: bool
    batch_column: str | None
    batches: list[str]
    offsets: np.ndarray
    rules: NewData

    def measured(self, values: np.ndarray, batch: np.ndarray) -> Measured:
        """Samples of the training platform, with each one's place among ``batches``, or -1."""
        return Measured(values, batch, self.offsets, self.scale == "counts", self.panel.scaling.fills_low)

    def probabilities(self, z: np.ndarray) -> np.ndarray:
        """Samples x subtypes, from z-scores on the panel."""
        return probabilities(self.classifier, self.arrays, z[:, self.markers], self.k)

    def lacks_markers(self, values: np.ndarray) -> np.ndarray:
        """Which samples have too few markers to be called."""
        needed = max(1, self.rules.min_markers * self.detection.sum())
        return np.sum(~np.isnan(values[:, self.markers]), axis=1) < needed

    def save(self, folder: Path) -> None:
        content = {name: getattr(self, name) for name in _PLAIN} | {
            "rules": self.rules.model_dump(include=set(NewData.model_fields)),
            "markers": list(self.symbols.index[self.markers]),
            "marker_detection": self.detection.tolist(),
            "features": list(self.symbols.index),
            "symbols": list(self.symbols),
        }
        parts = {
            "scaling": self.panel.scaling.arrays(),
            "panel": {"depth": self.panel.depth, "unusual": self.panel.unusual},
            "batches": {"offsets": self.offsets},
            "classifier": self.arrays,
        }
        save_model(folder, "subtype", content, parts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        header = read_header(folder)
        if header["analysis"] != "subtype":
            raise InputError(f"{folder}: this is not a subtype model. Give results/subtype/model.")
        content, parts = load_model(folder)
        if header["format_version"] == 1:
            content, parts = _from_format_1(content, parts)
        symbols = pd.Series(content["symbols"], content["features"])
        return cls(
            symbols=symbols,
            panel=Panel(Scaling(**parts["scaling"]), **parts["panel"]),
            markers=symbols.index.get_indexer(content["markers"]),
            detection=np.array(content["marker_detection"]),
            arrays=parts["classifier"],
            offsets=parts["batches"]["offsets"],
            rules=NewData(**content["rules"]),
            **{name: content[name] for name in _PLAIN},
        )


def _from_format_1(
    content: dict[str, Any], parts: dict[str, Arrays]
) -> tuple[dict[str, Any], dict[str, Arrays]]:
    """Format 1 says only whether batches were centred, so their column's name is empty and none is listed."""
    scaling = parts["scaling"]
    added: dict[str, Any] = {
        "zero_is_gap": bool(np.nanquantile(scaling["mean"] - 2 * scaling["sd"], 0.01) > _APART_FROM_ZERO),
        "batch_column": "" if content["batches"] else None,
        "batches": [],
    }
    empty: dict[str, Arrays] = {
        "panel": {"depth": np.empty(0), "unusual": np.empty((0, len(scaling["typical"])))},
        "batches": {"offsets": np.empty((0, len(content["features"])))},
    }
    return content | added, parts | empty

"""The saved subtype model: a scaling, markers and a classifier."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from oncosift.errors import InputError
from oncosift.model_folder import Arrays, load_model, read_header, save_model
from oncosift.settings.subtype import NewData
from oncosift.subtype.classifiers.arrays import probabilities
from oncosift.subtype.scaling import Scaling


@dataclass(frozen=True)
class SubtypeModel:
    """``symbols`` is indexed by the features of ``scaling``, and ``markers`` are places among them.

    ``detection`` is how often each marker was measured, in the subtype that has it least. ``scale`` is
    that of the training file, and ``batches`` says whether its batches were centred.
    """

    symbols: pd.Series
    scaling: Scaling
    markers: np.ndarray
    detection: np.ndarray
    classifier: str
    arrays: Arrays
    k: int
    embedding: str
    scale: str
    batches: bool
    rules: NewData

    def probabilities(self, z: np.ndarray) -> np.ndarray:
        """Samples x subtypes, from z-scores on all the model's features."""
        return probabilities(self.classifier, self.arrays, z[:, self.markers], self.k)

    def markers_needed(self, samples: int) -> int:
        """The fewest markers that this many samples must have between them."""
        return max(1, int(np.ceil(self.rules.min_markers * np.sum(1 - (1 - self.detection) ** samples))))

    def save(self, folder: Path) -> None:
        content = {
            "k": self.k,
            "embedding": self.embedding,
            "classifier": self.classifier,
            "scale": self.scale,
            "batches": self.batches,
            "rules": self.rules.model_dump(include=set(NewData.model_fields)),
            "markers": list(self.symbols.index[self.markers]),
            "marker_detection": self.detection.tolist(),
            "features": list(self.symbols.index),
            "symbols": list(self.symbols),
        }
        save_model(folder, "subtype", content, {"scaling": self.scaling.arrays(), "classifier": self.arrays})

    @classmethod
    def load(cls, folder: Path) -> Self:
        if read_header(folder)["analysis"] != "subtype":
            raise InputError(f"{folder}: this is not a subtype model. Give results/subtype/model.")
        content, parts = load_model(folder)
        symbols = pd.Series(content["symbols"], content["features"])
        return cls(
            symbols=symbols,
            scaling=Scaling(**parts["scaling"]),
            markers=symbols.index.get_indexer(content["markers"]),
            detection=np.array(content["marker_detection"]),
            arrays=parts["classifier"],
            rules=NewData(**content["rules"]),
            **{name: content[name] for name in ("k", "embedding", "classifier", "scale", "batches")},
        )

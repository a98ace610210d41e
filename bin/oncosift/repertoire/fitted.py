"""A set of fitted models and their ensembles, which together score a sample."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from oncosift.model_folder import load_model, save_model
from oncosift.repertoire.models.base import Choice, Model, probability
from oncosift.repertoire.models.registry import MODELS
from oncosift.repertoire.stacking import Stack

_TISSUE_ENSEMBLE = "ensemble_entropy"


@dataclass(frozen=True)
class Fitted:
    """From TUNE, ``models`` are only the warm starts. ``facts`` is JSON that travels with the models."""

    models: dict[str, Model]
    stacks: dict[str, Stack]
    choices: dict[str, Choice]
    facts: dict[str, Any]

    def score_sequences(self, inputs: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each sequence-level model's log-odds, for rows from ``model_inputs``."""
        scores = {
            name: model.score(inputs) for name, model in self.models.items() if model.level == "sequence"
        }
        return scores | {
            name: stack.score(scores) for name, stack in self.stacks.items() if name != _TISSUE_ENSEMBLE
        }

    def score_tissue(
        self, profile: Mapping[str, object], sequences: Mapping[str, np.ndarray], counts: np.ndarray
    ) -> dict[str, float]:
        """Each tissue-level model's probability for one sample, given its sequences' log-odds and counts."""
        rows = pd.DataFrame([profile])
        scores = {name: model.score(rows) for name, model in self.models.items() if model.level == "tissue"}
        if _TISSUE_ENSEMBLE in self.stacks:
            mean = mean_log_odds(sequences["ensemble"], counts)
            scores[_TISSUE_ENSEMBLE] = self.stacks[_TISSUE_ENSEMBLE].score(
                scores | {"ensemble": np.array([mean])}
            )
        return {name: float(probability(score[0])) for name, score in scores.items()}

    def only(self, name: str) -> Self:
        """One model, with all that it is made of."""
        wanted = [name]
        for part in wanted:
            wanted += list(self.stacks[part].coefficients) if part in self.stacks else []
        models = {key: model for key, model in self.models.items() if key in wanted}
        stacks = {key: stack for key, stack in self.stacks.items() if key in wanted}
        return type(self)(models, stacks, {key: self.choices[key] for key in models}, self.facts)

    def save(self, folder: Path) -> None:
        stacks = {name: asdict(stack) for name, stack in self.stacks.items()}
        content = {"stacks": stacks, "choices": self.choices, "facts": self.facts}
        save_model(folder, "repertoire", content, {name: model.save() for name, model in self.models.items()})

    @classmethod
    def load(cls, folder: Path) -> Self:
        content, parts = load_model(folder)
        models = {name: MODELS[name].load(arrays) for name, arrays in parts.items()}
        stacks = {name: Stack(**stack) for name, stack in content["stacks"].items()}
        return cls(models, stacks, content["choices"], content["facts"])


def mean_log_odds(log_odds: np.ndarray, counts: np.ndarray | None = None) -> float:
    """The log-odds of the mean probability."""
    mean = np.clip(np.average(probability(log_odds), weights=counts), 1e-9, 1 - 1e-9)
    return float(np.log(mean / (1 - mean)))

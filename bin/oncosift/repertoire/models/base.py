"""What every model provides."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from oncosift.model_folder import Arrays
from oncosift.repertoire.training import Training
from oncosift.settings.repertoire import Learning

Choice = dict[str, Any]
DRIVERS = 20  # The most that are shown for a model.


@dataclass(frozen=True)
class Context:
    """The circumstances of a fit. ``fresh`` are the patients that a warm start has not seen."""

    settings: Learning
    seed: int
    fresh: tuple[str, ...] = ()


class Model:
    """A fitted model is only its arrays, so saving and loading are the same for all."""

    level: ClassVar[Literal["sequence", "tissue"]] = "sequence"
    default: ClassVar[bool] = True
    network: ClassVar[bool] = False
    needs: ClassVar[tuple[str, ...]] = ()
    """The columns that it cannot do without."""
    reads: ClassVar[tuple[str, ...]]
    """The columns that it uses if they are there."""
    measure: ClassVar[str] = "log-odds"
    """The unit of ``drivers``."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @classmethod
    def candidates(cls, data: Training, context: Context) -> list[Choice]:
        """The hyperparameters to choose among. The earlier wins a tie."""
        return [{}]

    @classmethod
    def starts_warm(cls, data: Training) -> bool:
        """Whether folds gain from a start that was fitted to ``data``."""
        return False

    @classmethod
    def fit(cls, data: Training, choice: Choice, context: Context, start: Self | None = None) -> Self:
        raise NotImplementedError

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        """The log-odds of the positive tissue, for rows of features or, at tissue level, of profiles."""
        raise NotImplementedError

    def drivers(self) -> dict[str, float]:
        """How much each feature matters, if the model can say."""
        return {}

    def save(self) -> Arrays:
        return self.arrays

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(arrays)


def probability(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(np.asarray(log_odds, float) / 2)


def level_index(levels: np.ndarray, values: pd.Series) -> np.ndarray:
    """Each value's place among ``levels``, or ``len(levels)`` for one that training never saw."""
    codes, seen = pd.factorize(values)
    places = pd.Index(levels).get_indexer(np.array(seen, str))
    return np.where(places < 0, len(levels), places)[codes]


def levels_of(values: pd.Series) -> np.ndarray:
    return np.sort(np.array(values.unique(), str))

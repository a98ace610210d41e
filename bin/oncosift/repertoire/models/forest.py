"""``forest``: the paper's random forest on Kidera factors."""

from typing import Any, Self

import numpy as np
import pandas as pd

from oncosift.model_folder import Arrays
from oncosift.repertoire.models.base import Choice, Context, Model
from oncosift.repertoire.residues import CDRS, KIDERA, fixed_length, kidera_vectors, score_in_blocks
from oncosift.repertoire.training import Training

_TREES = 100


class Forest(Model):
    default = False
    needs = ("junction_aa",)
    reads = CDRS

    @classmethod
    def candidates(cls, data: Training, context: Context) -> list[Choice]:
        factors = fixed_length(data.features[:1]).shape[1] * KIDERA.shape[1]
        depths = (np.log2(factors), np.sqrt(factors), factors)
        return [{"depth": int(depth), "most_rows": context.settings.comparator_rows} for depth in depths]

    @classmethod
    def fit(cls, data: Training, choice: Choice, context: Context, start: Self | None = None) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        data = data.at_most(choice["most_rows"], context.seed)
        forest = RandomForestClassifier(_TREES, max_depth=choice["depth"], random_state=context.seed)
        forest.fit(kidera_vectors(fixed_length(data.features)), data.labels, data.weights)
        return cls(forest_arrays(forest))

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        from oncosift.repertoire.models.trees import sum_of_trees

        votes = score_in_blocks(
            fixed_length(rows), lambda block: sum_of_trees(self.arrays, kidera_vectors(block))
        )
        return np.log((votes + 0.5) / (len(self.arrays["sizes"]) - votes + 0.5))


def forest_arrays(forest: Any) -> Arrays:
    """A scikit-learn forest, packed. Each leaf gives its share of positives."""
    from oncosift.repertoire.models.trees import pack

    return pack(
        {
            "left": tree.children_left,
            "right": tree.children_right,
            "feature": tree.feature,
            "value": np.where(tree.children_left < 0, tree.value[:, 0, -1], _just_above(tree.threshold)),
        }
        for tree in (estimator.tree_ for estimator in forest.estimators_)
    )


def _just_above(thresholds: np.ndarray) -> np.ndarray:
    """The next float32, since scikit-learn sends a feature that equals its threshold left."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, rounded, np.nextafter(rounded, np.float32(np.inf)))

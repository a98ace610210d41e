"""``forest``: the paper's random forest on Kidera factors."""

from typing import Self

import numpy as np
import pandas as pd

from oncosift.repertoire.models.base import Choice, Context, SequenceModel
from oncosift.repertoire.residues import CDRS, KIDERA, fixed_length, kidera_vectors, score_in_blocks
from oncosift.repertoire.training import TrainingData

_TREES = 100


class Forest(SequenceModel):
    description = "Random forest on the CDRs"
    default = False
    needs = ("junction_aa",)
    reads = CDRS

    @classmethod
    def candidates(cls, data: TrainingData, context: Context) -> list[Choice]:
        factors = fixed_length(data.features[:1]).shape[1] * KIDERA.shape[1]
        depths = (np.log2(factors), np.sqrt(factors), factors)
        return [{"depth": int(depth), "most_rows": context.settings.comparator_rows} for depth in depths]

    @classmethod
    def fit(cls, data: TrainingData, choice: Choice, context: Context, start: Self | None = None) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        from oncosift.stats.trees import pack_forest

        data = data.at_most(choice["most_rows"], context.seed)
        forest = RandomForestClassifier(_TREES, max_depth=choice["depth"], random_state=context.seed)
        forest.fit(kidera_vectors(fixed_length(data.features)), data.labels, data.weights)
        return cls(pack_forest(forest))

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        from oncosift.stats.trees import sum_of_trees

        votes = score_in_blocks(
            fixed_length(rows), lambda block: sum_of_trees(self.arrays, kidera_vectors(block))
        )
        return np.log((votes + 0.5) / (len(self.arrays["sizes"]) - votes + 0.5))

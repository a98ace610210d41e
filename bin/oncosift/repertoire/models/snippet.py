"""``snippet``: a sample's logit is the highest linear score among the 6-mers of its CDR3s.

Ostmeyer et al. (2017), BMC Bioinformatics 18:401.
"""

from typing import Self

import numpy as np
import pandas as pd

from oncosift.repertoire.models.base import Choice, Context, DrawnSample, SampleModel
from oncosift.repertoire.residues import AMINO_ACIDS, ATCHLEY, BLANK, windows
from oncosift.repertoire.sharing import junction_keys
from oncosift.repertoire.training import TrainingData
from oncosift.settings.repertoire import Snippets

WIDTH = 6


class Snippet(SampleModel):
    description = "The sample's highest-scoring CDR3 6-mer"
    default = False
    needs = reads = ("junction_aa",)

    @classmethod
    def describe(cls, sample: DrawnSample, settings: Snippets) -> dict[str, object]:
        """The most abundant junctions, divided by spaces."""
        reads = sample.sequences.groupby("junction_aa")["equalised_count"].sum()
        order = np.lexsort((junction_keys(reads.index.to_series()), -reads.to_numpy()))
        return {"junctions": " ".join(reads.index[order[: settings.snippet_junctions or None]])}

    @classmethod
    def fit(cls, data: TrainingData, choice: Choice, context: Context, start: Self | None = None) -> Self:
        from oncosift.repertoire.models.snippet_search import descend

        samples = [snippets(junctions) for junctions in data.samples["junctions"]]
        filled = [len(sample) > 0 for sample in samples]
        first = initial_weights(context.settings.snippet_restarts, context.seed)
        labels = data.samples["label"].to_numpy()[filled]
        weights, losses = descend(
            [s for s in samples if len(s)], labels, first, context.settings.snippet_steps
        )
        return cls({"weights": weights[losses.argmin()]})

    def score(self, rows: pd.DataFrame) -> np.ndarray:
        table, bias = self._table(), self.arrays["weights"][-1]
        scores = (table[np.arange(WIDTH), snippets(junctions)].sum(axis=1) for junctions in rows["junctions"])
        return np.array([score.max() + bias if len(score) else 0 for score in scores], float)

    def drivers(self) -> dict[str, float]:
        table = self._table()
        return {
            f"{AMINO_ACIDS[residue]} at position {place + 1}": value
            for (place, residue), value in np.ndenumerate(table - table.mean(axis=1, keepdims=True))
        }

    def _table(self) -> np.ndarray:
        """The score of each residue at each position."""
        return self.arrays["weights"][:-1].reshape(WIDTH, -1) @ ATCHLEY.T


def snippets(junctions: str) -> np.ndarray:
    """The sorted distinct 6-mers of junctions that spaces divide, without the junctions' anchors."""
    found, _ = windows(pd.Series([junction[1:-1] for junction in junctions.split()], dtype="string"), WIDTH)
    shape = (BLANK,) * WIDTH
    codes = np.unique(np.ravel_multi_index(tuple(found[(found != BLANK).all(axis=1)].T), shape))
    return np.array(np.unravel_index(codes, shape), np.uint8).T


def initial_weights(restarts: int, seed: int) -> np.ndarray:
    """A row a restart: 30 weights, uniform with variance 1/30, and a bias of 0."""
    count = WIDTH * ATCHLEY.shape[1]
    weights = np.random.default_rng(seed).uniform(-1, 1, (restarts, count)) * np.sqrt(3 / count)
    return np.pad(weights, ((0, 0), (0, 1))).astype(np.float32)

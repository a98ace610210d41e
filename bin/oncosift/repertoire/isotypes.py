"""Stand-in isotypes, so that a model that learnt from isotypes can score reads and tables without them."""

import numpy as np
import pandas as pd

from oncosift.hashing import derive_seed

_MUTATION_CUTS = (1, 3, 6, 10, 15, 20, 30)

Shares = dict[str, list[float]]


def isotype_shares(rows: pd.DataFrame) -> Shares:
    """Each isotype's share of the weighted training rows at each level of mutation, whatever their tissue.

    Class switching and hypermutation go together, and the models know only the pairs that occur.
    """
    if "isotype" not in rows:
        return {}
    weights = rows.groupby([_levels(rows), "isotype"])["weight"].sum().unstack(fill_value=0)
    weights = weights.reindex(range(len(_MUTATION_CUTS) + 1)).ffill().bfill()
    return weights.div(weights.sum(axis=1), axis=0).to_dict("list")


def draw_isotypes(rows: pd.DataFrame, shares: Shares) -> np.ndarray:
    """An isotype for each row, drawn from those of the training rows with as many mutations."""
    cumulative = pd.DataFrame(shares).cumsum(axis=1).to_numpy()[_levels(rows)]
    draws = np.random.default_rng(derive_seed("isotypes")).random((len(rows), 1))
    return np.array(list(shares))[(draws > cumulative[:, :-1]).sum(axis=1)]


def _levels(rows: pd.DataFrame) -> np.ndarray:
    if "mut_total" not in rows:
        return np.zeros(len(rows), int)
    return np.digitize(rows["mut_total"].to_numpy(float), _MUTATION_CUTS)

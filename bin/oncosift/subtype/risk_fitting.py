"""Fit the risk score: in each held-out fold, and to the whole discovery set for the saved model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from oncosift.stats.survival import Survival
from oncosift.subtype.evaluation.covariates import encode, numbers_where_possible, too_few_events
from oncosift.subtype.likeness import Likeness
from oncosift.subtype.model import RiskModel
from oncosift.subtype.predictors.base import standardise_new
from oncosift.subtype.predictors.risk import FEWEST_EVENTS, RiskScore, risks_with_covariates
from oncosift.subtype.records import Prepared
from oncosift.subtype.split import Split

_COLUMNS = ["fold", "sample", "is_new", "risk", "covariates", "combined"]


def fit_risk(
    prepared: Prepared, splits: Sequence[Split], covariates: Sequence[str]
) -> tuple[RiskModel | None, pd.DataFrame]:
    """The model's score and ``Classified.risks``, or none and no rows if the events are too few."""
    whole, *folds = splits
    if whole.survival.events < FEWEST_EVENTS:
        return None, pd.DataFrame(columns=_COLUMNS).astype({"is_new": bool})
    columns = numbers_where_possible(prepared.columns.loc[whole.samples])
    columns = columns.reindex(columns=list(dict.fromkeys(covariates)))[whole.survival.known]
    encoded = encode(columns)
    terms = pd.DataFrame(encoded.values, columns.index[encoded.complete])
    outcomes = prepared.samples.loc[terms.index]
    survival = Survival(outcomes["time"], outcomes["event"])
    with_covariates = encoded.labels and not too_few_events(survival.events, len(encoded.labels))

    score, table, _ = _fit(whole)
    tables = [table.assign(fold=0)]
    for fold in folds:
        _, table, z = _fit(fold)
        training = terms.index.isin(fold.samples)
        if with_covariates and training.any():
            rows = table.index.get_indexer(terms.index)
            layer = fold.own.layers[fold.eligible]
            alone, combined = risks_with_covariates(z[rows], terms.to_numpy(), survival, training, layer)
            table = table.join(pd.DataFrame({"covariates": alone, "combined": combined}, terms.index))
        tables.append(table.assign(fold=fold.fold))
    symbols = prepared.features["symbol"].loc[score.features]
    risks = pd.concat(tables).rename_axis("sample").reset_index().reindex(columns=_COLUMNS)
    own = whole.own.columns(whole.eligible)
    return RiskModel(score, symbols, own.offsets, likeness=Likeness.fit(score.panel.observed(own))), risks


def _fit(split: Split) -> tuple[RiskScore, pd.DataFrame, np.ndarray]:
    """The split's score, and the risks and z-scores of its own samples and then its new ones."""
    score, columns = RiskScore.learn(split), np.flatnonzero(split.eligible)
    z = score.panel.standardise(split.own.columns(columns))
    if len(split.new_samples):
        z = np.vstack([z, standardise_new(split, columns, score.panel)])
    table = {"is_new": np.arange(len(z)) >= len(split.samples), "risk": score.predict(z)}
    return score, pd.DataFrame(table, np.concatenate([split.samples, split.new_samples])), z

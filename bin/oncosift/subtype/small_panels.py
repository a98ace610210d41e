"""Panels of a few markers: how well each size does in held-out samples, and its model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.stats.survival import c_index
from oncosift.subtype.classifiers.fitting import fit_logistic
from oncosift.subtype.likeness import Likeness
from oncosift.subtype.markers import complementary_markers
from oncosift.subtype.model import RiskModel, SubtypeModel
from oncosift.subtype.predictors.risk import RiskScore
from oncosift.subtype.predictors.subtypes import SubtypeCaller
from oncosift.subtype.records import Clusters, Prepared
from oncosift.subtype.split import Split

SIZES = (5, 10, 20, 50, 100)
_TOTAL_C = 10  # the logistic model's C, times the number of markers


class Fitted(NamedTuple):
    """A panel's ``columns`` among the split's candidates, and its predictors, which share their scaling."""

    columns: np.ndarray
    caller: SubtypeCaller
    score: RiskScore


def panel_sizes(splits: Sequence[Split]) -> list[int]:
    """With fewer candidates than the largest size, the last panel has all of them."""
    return sorted({min(size, len(_eligible(splits[0]))) for size in SIZES})


def _eligible(split: Split) -> np.ndarray:
    """A panel is one assay, so it draws on the first layer. It then also serves those who lack the others."""
    return np.flatnonzero(split.eligible & (split.own.layers == 0))


def fit_panels(split: Split, labels: np.ndarray, sizes: Sequence[int]) -> Iterator[Fitted]:
    """Each panel has the markers of the smaller ones."""
    eligible = _eligible(split)
    spread = np.nanstd(split.own.values[:, eligible], axis=0)
    order = eligible[complementary_markers(split.candidate_z[:, eligible], spread, labels, max(sizes))]
    for size in sizes:
        columns = np.sort(order[:size])
        score = RiskScore.learn(replace(split, eligible=np.isin(np.arange(len(split.eligible)), columns)))
        z = score.panel.standardise(split.own.columns(columns))
        arrays = fit_logistic(z, labels, 0, C=_TOTAL_C / size)
        markers, k = np.arange(len(columns)), int(labels.max()) + 1
        yield Fitted(
            columns, SubtypeCaller(score.features, score.panel, markers, "logistic", arrays, k), score
        )


def held_out_panels(splits: Sequence[Split], clusters: Clusters, with_risk: bool) -> pd.DataFrame:
    """``Classified.panels``. Every fold chooses its own markers, and is judged against the final subtypes."""
    (whole, *folds), sizes, labels = splits, panel_sizes(splits), clusters.chosen["label"]
    calls, risks = np.zeros((2, len(sizes), len(labels)))
    for fold in folds:
        rows = labels.index.get_indexer(fold.new_samples)
        panels = scorers = list(fit_panels(fold, labels[fold.samples].to_numpy(), sizes))
        if clusters.saw_survival:
            # The final subtypes would bring the held-out outcomes into the choice of markers.
            scorers = list(fit_panels(fold, clusters.labels_in(fold.fold), sizes))
        for place, (panel, scorer) in enumerate(zip(panels, scorers, strict=True)):
            calls[place, rows] = panel.caller.predict(_new_z(fold, panel)).argmax(axis=1)
            risks[place, rows] = scorer.score.predict(_new_z(fold, scorer))
    known = whole.survival.known
    survival = whole.survival[known]
    return pd.DataFrame(
        {
            "markers": sizes,
            "agreement": (calls == labels.to_numpy()).mean(axis=1),
            "c_index": [c_index(risk[known], survival) if with_risk else np.nan for risk in risks],
        }
    )


def _new_z(fold: Split, fitted: Fitted) -> np.ndarray:
    return fitted.caller.panel.standardise(fold.new.columns(fitted.columns))


def marker_detection(prepared: Prepared, markers: list[str], labels: np.ndarray) -> np.ndarray:
    """How often each marker was measured, in the subtype that has it least."""
    layer = prepared.features["layer"]
    has_layer = prepared.expression.notna().groupby(layer).any().loc[layer[markers]].to_numpy()
    seen = prepared.expression.loc[markers].notna().astype(float).where(has_layer)
    return seen.T.groupby(labels).mean().min().to_numpy()


def with_panels(
    model: SubtypeModel, prepared: Prepared, splits: Sequence[Split], labels: np.ndarray
) -> tuple[SubtypeModel, pd.DataFrame, np.ndarray]:
    """The model with its panels, and ``panel_markers`` and ``panel_risks`` of ``Classified``."""
    whole, panels, members, risks = splits[0], [], [], []
    for columns, caller, score in fit_panels(whole, labels, panel_sizes(splits)):
        symbols, offsets = prepared.features["symbol"].loc[caller.features], whole.own.offsets[:, columns]
        detection = marker_detection(prepared, caller.features, labels)
        likeness = Likeness.fit(score.panel.observed(whole.own.columns(columns)))
        risk = RiskModel(score, symbols, offsets, likeness=likeness) if model.risk else None
        panels.append(
            replace(model, caller=caller, symbols=symbols, detection=detection, offsets=offsets, risk=risk)
        )
        risks.append(score.predict(score.panel.standardise(whole.own.columns(columns))))
        highest = pd.DataFrame(whole.candidate_z[:, columns]).groupby(labels).mean().idxmax()
        members.append(pd.DataFrame({"feature": caller.features, "label": highest, "panel": len(columns)}))
    table = pd.concat(members).drop_duplicates("feature", ignore_index=True)
    return replace(model, panels=tuple(reversed(panels))), table, np.array(risks[::-1])

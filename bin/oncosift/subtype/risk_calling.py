"""A model's risk score for new samples that have a subtype: each one alone, or a cohort within itself."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.settings.subtype import NewData
from oncosift.subtype.calling import BATCH, LAYER, OFF_SCALE, SPARSE, UNLIKE, Called, standardised_together
from oncosift.subtype.model import RiskModel, SubtypeModel
from oncosift.subtype.panel import Measured, Panel

_LARGEST_BATCH_SHIFT = 0.2  # in the log hazard ratio


class Scored(NamedTuple):
    """Both are indexed by sample. ``withheld`` has the reason why ``risk`` is NaN, or ""."""

    risk: pd.Series
    withheld: pd.Series


def score_alone(
    model: SubtypeModel, risk: RiskModel, values: pd.DataFrame, batches: pd.Series, called: Called
) -> tuple[Scored, Called]:
    """The scores, and the calls less those of samples that the score's features show to be foreign.

    So many features reveal another platform or tissue that the markers alone can miss. A sample of
    unknown batch is scored only if no training batch's offsets would move its score much.
    """
    score, panel = risk.score, risk.score.panel
    batch = model.batch_numbers(batches.reindex(values.index))
    samples = Measured(
        values.to_numpy(), batch, risk.offsets, model.scale == "counts", panel.scaling.fills_low
    )
    found, shift, unknown = score.predict(panel.standardise(samples)), np.zeros(len(values)), batch < 0
    departures = panel.departures(samples)
    fits = _on_platform(panel, departures, model.rules)
    layers_fit = panel.accepts_others(samples, model.rules)
    alike = _alike(risk, samples)
    for number in range(len(model.batches)) if unknown.any() else ():
        supposed = replace(samples.rows(unknown), batch=np.full(unknown.sum(), number))
        moved = np.abs(score.predict(panel.standardise(supposed)) - found[unknown])
        shift[unknown] = np.maximum(shift[unknown], moved)
        fits[unknown] |= _on_platform(panel, panel.departures(supposed), model.rules)
        layers_fit[unknown] |= panel.accepts_others(supposed, model.rules)
        alike[unknown] |= _alike(risk, supposed)
    faults = [
        risk.lacks_features(samples.values, model.rules),
        ~fits,
        ~layers_fit,
        ~alike,
        shift > _LARGEST_BATCH_SHIFT,
    ]
    withheld = np.select(faults, [SPARSE, OFF_SCALE, LAYER, UNLIKE, BATCH], "")
    foreign = np.isin(withheld, [OFF_SCALE, LAYER, UNLIKE]) & (called.withheld == "")
    return _scored(found, withheld, values.index), called._replace(
        withheld=np.where(foreign, withheld, called.withheld),
        departures=np.where(foreign[:, None], departures, called.departures),
    )


def score_together(
    model: SubtypeModel, risk: RiskModel, values: pd.DataFrame, kind: str, batches: pd.Series
) -> Scored:
    """Standardise the samples among themselves, as a validation cohort is."""
    usable = ~risk.lacks_features(values.to_numpy(), model.rules)
    if usable.sum() < model.rules.rescale_samples:
        return _scored(np.zeros(len(values)), np.full(len(values), SPARSE), values.index)
    panel, samples = standardised_together(risk.score.panel, values, kind, batches, usable)
    return _scored(risk.score.predict(panel.standardise(samples)), np.where(usable, "", SPARSE), values.index)


def _alike(risk: RiskModel, samples: Measured) -> np.ndarray:
    if risk.likeness is None:
        return np.ones(len(samples.values), bool)
    return risk.likeness.accepts(risk.score.panel.observed(samples))


def _on_platform(panel: Panel, departures: np.ndarray, rules: NewData) -> np.ndarray:
    """Only the residual, the last of the departures, can overrule the markers' check of the scale."""
    residual_fits = np.abs(departures[:, -1]) <= panel.scaling.limits(1, rules)[-1]
    return residual_fits | panel.accepts(departures, rules)


def _scored(risk: np.ndarray, withheld: np.ndarray, samples: pd.Index) -> Scored:
    return Scored(pd.Series(risk, samples).where(withheld == ""), pd.Series(withheld, samples))

"""Each sample's subtype and risk, from the full model or else the largest panel that the sample has."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from oncosift.inputs.cohort import match_features
from oncosift.inputs.expression.lone_samples import LoneSamples
from oncosift.inputs.expression.read import Expression
from oncosift.subtype.calling import SPARSE, Called, call_alone, call_together
from oncosift.subtype.model import SubtypeModel
from oncosift.subtype.predictors.risk import survival_from
from oncosift.subtype.risk_calling import Scored, score_alone, score_together

FULL = "full"


class Attempt(NamedTuple):
    """What one model made of every sample. ``scales`` are those on which lone samples were read."""

    model: SubtypeModel
    called: Called
    scored: Scored | None
    scales: np.ndarray | None = None


class Calls(NamedTuple):
    """``table`` is the user's. ``subtype_from`` and ``risk_from`` are each sample's place in ``attempts``."""

    table: pd.DataFrame
    attempts: list[Attempt]
    subtype_from: np.ndarray
    risk_from: np.ndarray


def calls_alone(
    model: SubtypeModel, read: Callable[[pd.Series], LoneSamples], scale: str, batches: pd.Series
) -> Calls:
    """``read`` gives the samples' values of the features that index its argument."""

    def attempt(own: SubtypeModel) -> Attempt:
        called, scales = call_alone(own, read(own.symbols), scale, batches)
        scored, samples = None, called.values.index
        if own.risk and (called.withheld == "").any():
            wide = read(own.risk.symbols)
            values = pd.concat(
                wide.on_scale(one, own.zero_is_gap).loc[samples[scales == one]] for one in np.unique(scales)
            )
            scored, called = score_alone(own, own.risk, values.loc[samples], batches, called)
        return Attempt(own, called, scored, scales)

    return _by_panel(model, attempt)


def calls_together(
    model: SubtypeModel, expression: Expression, layers: pd.DataFrame, batches: pd.Series, source: str
) -> Calls:
    """The samples are standardised among themselves."""

    def values_of(symbols: pd.Series) -> pd.DataFrame:
        first = symbols.drop(layers.columns, errors="ignore")
        return match_features(first, expression).join(layers).reindex(columns=symbols.index)

    def usable(own: SubtypeModel) -> int:
        return int(np.sum(~own.lacks_markers(values_of(own.symbols).to_numpy())))

    least = model.rules.rescale_samples
    any_has_enough = any(usable(own) >= least for own in (model, *model.panels))

    def attempt(own: SubtypeModel) -> Attempt:
        values = values_of(own.symbols)
        if any_has_enough and usable(own) < least:
            values = values * np.nan
        called = call_together(own, values, expression.kind, batches, source)
        if own.risk is None:
            return Attempt(own, called, None)
        wide = values_of(own.risk.symbols)
        return Attempt(own, called, score_together(own, own.risk, wide, expression.kind, batches))

    return _by_panel(model, attempt)


def _by_panel(model: SubtypeModel, attempt: Callable[[SubtypeModel], Attempt]) -> Calls:
    """Only absent features lead to a smaller panel: a sample that a larger one refuses stays refused."""
    attempts = []
    for own in (model, *model.panels):
        attempts.append(attempt(own))
        withheld = np.array([one.called.withheld for one in attempts])
        subtype_from = (withheld != SPARSE).argmax(axis=0)
        cause = withheld[subtype_from, np.arange(len(subtype_from))]
        has_score = np.array([_has_score(one) for one in attempts])
        if not ((cause == SPARSE) | ((cause == "") & ~has_score.any(axis=0) & bool(model.risk))).any():
            break
    risk_from = has_score.argmax(axis=0)
    names = [FULL, *(str(len(own.caller.markers)) for own in model.panels)]
    rows = [
        _subtypes(model, one, name)[(subtype_from == place) & (cause == "")]
        for place, (one, name) in enumerate(zip(attempts, names, strict=False))
    ]
    risks = [
        _risks(one, name)[(risk_from == place) & (cause == "")]
        for place, (one, name) in enumerate(zip(attempts, names, strict=False))
    ]
    table = pd.concat(rows).join(pd.concat(risks)).reindex(attempts[0].called.values.index)
    table = table[["subtype", "probability", "risk", "predicted_survival", "panel", "risk_panel"]]
    return Calls(table.rename_axis("sample").reset_index(), attempts, subtype_from, risk_from)


def _has_score(attempt: Attempt) -> np.ndarray:
    """Which samples have the features of the attempt's risk score."""
    if attempt.scored is None:
        return np.zeros(len(attempt.called.withheld), bool)
    return (attempt.scored.withheld != SPARSE).to_numpy()


def _subtypes(model: SubtypeModel, attempt: Attempt, panel: str) -> pd.DataFrame:
    found = attempt.called.probabilities
    names = np.array(model.names, object)[found.argmax(axis=1)]
    columns = {"subtype": names, "probability": found.max(axis=1).astype(float), "panel": panel}
    return pd.DataFrame(columns, attempt.called.values.index)


def _risks(attempt: Attempt, panel: str) -> pd.DataFrame:
    risk = attempt.scored.risk if attempt.scored else pd.Series(np.nan, attempt.called.values.index)
    baseline = attempt.model.risk.baseline if attempt.model.risk else None
    survival = survival_from(risk.to_numpy(), np.nan if baseline is None else baseline)
    source = pd.Series(panel, risk.index, object).where(risk.notna())
    return pd.DataFrame({"risk": risk, "predicted_survival": survival, "risk_panel": source})

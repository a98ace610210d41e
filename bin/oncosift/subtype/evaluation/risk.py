"""How well does the risk score predict survival in patients that it never saw?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from oncosift.stats.constants import FOLD_VARIANCE
from oncosift.stats.cox import CoxModel
from oncosift.stats.cox_screen import cox_scores
from oncosift.stats.jackknife import jackknife_margin
from oncosift.stats.kaplan_meier import kaplan_meier
from oncosift.stats.ridge_cox import baseline_hazard
from oncosift.stats.survival import Survival, c_index
from oncosift.subtype.evaluation.covariates import encode, too_few_events
from oncosift.subtype.evaluation.findings import table
from oncosift.subtype.evaluation.patients import Patients
from oncosift.subtype.evaluation.prognosis import survival_at_horizon
from oncosift.subtype.evaluation.sets import ClinicalSets, Sets
from oncosift.subtype.model import RiskModel
from oncosift.subtype.predictors.risk import FEWEST_EVENTS, survival_from

THIRDS = ("low", "middle", "high")
_INDICES = ("heldout_c_index", "covariates_c_index", "combined_c_index", "validation_c_index", "gain")


class RiskTests:
    """The ``summary`` of the sets that were assessed, and their ``thirds`` of risk with their ``curves``."""

    def __init__(self, sets: ClinicalSets, why_no_score: str | None) -> None:
        self._sets = sets
        self.thirds: list[dict[str, Any]] = []
        self.curves: list[pd.DataFrame] = []
        self.summary: dict[str, Any] = dict.fromkeys(_INDICES, np.nan) | {
            "intervals": {},
            **dict.fromkeys(("heldout_p", "added_p", "validation_p"), np.nan),
            "adjusted_for": [],
            "why_not_combined": None,
            "reason": why_no_score,
        }

    def assess(self, patients: Patients, scores: pd.DataFrame) -> None:
        name, risk = patients.name, scores["risk"].to_numpy()
        self._keep(c_indices({f"{name}_c_index": risk}, patients.survival, patients.variance_factor))
        self.summary[f"{name}_p"] = prognosis_p(risk, patients.survival, patients.variance_factor)
        self._describe_thirds(patients, scores)
        if name == "heldout" and self._sets.settings.covariates:
            self._assess_combined(patients, scores)

    def _assess_combined(self, patients: Patients, scores: pd.DataFrame) -> None:
        terms = encode(patients.covariates)
        scores, survival = scores[terms.complete], patients.survival[terms.complete]
        self.summary["adjusted_for"] = terms.used
        if not terms.labels or scores["combined"].isna().any():
            why = too_few_events(survival.events, len(terms.labels))
            self.summary["why_not_combined"] = why or "no covariate is usable"
            return
        risks = {f"{name}_c_index": scores[name].to_numpy() for name in ("covariates", "combined")}
        self._keep(c_indices(risks, survival, FOLD_VARIANCE))
        self.summary["added_p"] = added_p(scores["risk"].to_numpy(), terms.values, survival)

    def _keep(self, estimates: dict[str, tuple[float, float, float]]) -> None:
        for name, (estimate, *limits) in estimates.items():
            self.summary[name], self.summary["intervals"][name] = estimate, limits

    def _describe_thirds(self, patients: Patients, scores: pd.DataFrame) -> None:
        risk, year = scores["risk"].to_numpy(), self._sets.units_per_year(patients.name)
        third = np.searchsorted(np.quantile(risk, [1 / 3, 2 / 3]), risk)
        for number in np.unique(third):
            own, names = patients[third == number], {"set": patients.name, "third": THIRDS[number]}
            observed, why = survival_at_horizon(own)
            self.thirds.append(
                names
                | {"n": len(own), "events": own.survival.events, "reason": why}
                | {"predicted_survival": scores["predicted_survival"][third == number].mean()}
                | dict(zip(("survival", "survival_low", "survival_high"), observed, strict=True))
            )
            curve = pd.DataFrame(vars(kaplan_meier(own.survival)))
            self.curves.append(curve.assign(time=curve["time"] / (year or 1), in_years=bool(year), **names))


class RiskAnswers(RiskTests):
    """A run's tests, and each sample's ``scores``.

    ``baseline`` is the model's cumulative hazard at the horizon, at a risk of 0.
    """

    def __init__(self, sets: Sets) -> None:
        subtyping = sets.subtyping
        risks, heldout = subtyping.classified.risks, sets.heldout(subtyping.clusters[0])
        super().__init__(
            sets, None if len(risks) else f"it needs {FEWEST_EVENTS} events in the discovery set"
        )
        baselines = {
            fold: self._baseline(own, heldout) for fold, own in risks[~risks["is_new"]].groupby("fold")
        }
        self.baseline = baselines.get(0, np.nan)
        new = risks[risks["is_new"]].set_index("sample").reindex(subtyping.prepared.samples.index)
        self.scores = new[["risk", "covariates", "combined"]].astype(float)
        self.scores["predicted_survival"] = survival_from(
            self.scores["risk"].to_numpy(), new["fold"].map(baselines).to_numpy(float)
        )
        if not len(risks):
            return
        for patients in (heldout, sets.validation(subtyping.classified.classifier)):
            known = patients.survival.known
            scores = self.scores.loc[sets.ids(patients.name)][known]
            if patients.survival.events:
                self.assess(patients[known], scores)

    def _baseline(self, training: pd.DataFrame, patients: Patients) -> float:
        if patients.horizon is None:
            return np.nan
        rows = self._sets.ids("discovery").get_indexer(training["sample"])
        return baseline_hazard(training["risk"].to_numpy(), patients.survival[rows], patients.horizon)


def c_indices(
    risks: dict[str, np.ndarray], survival: Survival, variance_factor: float
) -> dict[str, tuple[float, float, float]]:
    """Each risk's C-index and its 95% limits. Of two risks, also the second's ``gain`` over the first."""

    def statistic(rows: np.ndarray) -> np.ndarray:
        found = [c_index(risk[rows], survival[rows]) for risk in risks.values()]
        return np.append(found, np.diff(found))

    estimates = statistic(np.ones(len(survival), bool))
    margins = np.sqrt(variance_factor) * jackknife_margin(statistic, len(survival))
    least = np.where(np.arange(len(estimates)) < len(risks), 0, -1)
    rows = np.column_stack(
        [estimates, np.maximum(estimates - margins, least), (estimates + margins).clip(max=1)]
    )
    return {
        name: (row[0], row[1], row[2]) for name, row in zip([*risks, "gain"], rows.tolist(), strict=False)
    }


def prognosis_p(risk: np.ndarray, survival: Survival, variance_factor: float) -> float:
    """The one-sided score test that a higher risk goes with earlier events."""
    return float(ndtr(-cox_scores(risk[:, None], survival)[0] / np.sqrt(variance_factor)))


def added_p(risk: np.ndarray, terms: np.ndarray, survival: Survival) -> float:
    """The same test of held-out risks, beside the covariates' terms."""
    half = CoxModel(terms, survival).test_adding(risk[:, None], FOLD_VARIANCE).p_value / 2
    rises = CoxModel(np.column_stack([risk, terms]), survival).coef[0] > 0
    return half if rises else 1 - half


def weights_table(risk: RiskModel | None) -> pd.DataFrame:
    """The score's features, the heaviest first."""
    if risk is None:
        return table("risk_weights", [])
    rows = pd.DataFrame(
        {"feature": risk.score.features, "symbol": risk.symbols.to_numpy(), "weight": risk.score.weights}
    )
    return table("risk_weights", rows.sort_values("weight", key=abs, ascending=False, kind="stable"))

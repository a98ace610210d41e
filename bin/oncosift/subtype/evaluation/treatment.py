"""Does survival go with treatment, and differently from one subtype to the next?

All hazard ratios of a set come from one Cox model, with a baseline hazard and a treatment effect for each
subtype, and covariate effects that the subtypes share. Only patients who are followed beyond the landmark
take part, and their times still run from the start of follow-up.
"""

from typing import Any

import numpy as np
import pandas as pd

from oncosift.stats.cox import CoxModel
from oncosift.stats.survival import logrank
from oncosift.subtype.evaluation.covariates import encode, too_few_events
from oncosift.subtype.evaluation.patients import (
    NO_RATIO,
    Patients,
    hazard_ratio,
    reasons,
    why_no_ratio,
)
from oncosift.subtype.evaluation.prognosis import survival_at_horizon

_ARMS = {"treated": 1, "untreated": 0}
_NO_UNIT = "the unit of time is unknown, so the landmark cannot be placed"


def treatment_effects(patients: Patients) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The findings over all subtypes, and a row for each subtype that has patients."""
    known = patients[patients.survival.known & ~np.isnan(patients.treated)]
    recorded = patients[patients.in_arms]
    terms = encode(recorded.covariates)
    why_crude: str | None = (
        "no covariate is usable"
        if len(patients.covariates.columns)
        else "there is no stage column, and --covariates names no other"
    )
    if terms.labels:
        why_crude = too_few_events(recorded.survival[terms.complete].events, len(terms.labels) + patients.k)
    crude = _Effects(recorded, np.empty((len(recorded), 0)))
    main = crude if why_crude else _Effects(recorded[terms.complete], terms.values)
    overall: dict[str, Any] = main.overall() | {
        "n": len(main.patients),
        "events": main.patients.survival.events,
        "needs_time_unit": patients.landmark is None,
        "lost_to_landmark": len(known) - len(recorded),
        "lost_to_gaps": len(recorded) - len(main.patients),
        "adjusted_for": [] if why_crude else terms.used,
        "left_out": terms.left_out,
        "why_crude": why_crude,
    }
    if patients.landmark is None:
        unplaced = dict.fromkeys(("reason", "why_no_interaction", "why_crude"), _NO_UNIT)
        return overall | unplaced | {"lost_to_landmark": 0, "left_out": {}}, _only_counts(known)
    rows = []
    for code in np.unique(recorded.subtype).tolist():
        arms, why_no_survival = _compare_arms(recorded[recorded.subtype == code])
        ratio, why = main.ratio(code)
        standardised = {} if why_crude or why or why_no_survival else main.standardised(code)
        rows.append(
            {"set": patients.name, "subtype": patients.names[code]}
            | arms
            | ratio
            | standardised
            | {
                "interaction_p": overall["interaction_p"],
                "crude_hazard_ratio": crude.ratio(code)[0]["hazard_ratio"],
                "adjusted_for": ", ".join(overall["adjusted_for"]) or None,
                "reason": reasons(why, why_no_survival),
            }
        )
    return overall, rows


def balance(patients: Patients, columns: pd.DataFrame) -> list[dict[str, Any]]:
    """Each column's mean, or each level's share, in the two arms of each subtype."""
    rows = []
    for code in range(patients.k):
        own = (patients.subtype == code) & patients.in_arms
        for (variable, level), values in columns.items():
            treated, untreated = (values[own & (patients.treated == arm)].dropna() for arm in _ARMS.values())
            if len(treated) and len(untreated):
                spread = np.sqrt((treated.var(ddof=0) + untreated.var(ddof=0)) / 2)
                difference = treated.mean() - untreated.mean()
                rows.append(
                    {
                        "set": patients.name,
                        "subtype": patients.names[code],
                        "variable": variable,
                        "level": level or None,
                        "treated": treated.mean(),
                        "untreated": untreated.mean(),
                        "standardised_difference": difference / spread if spread > 1e-12 else np.nan,
                    }
                )
    return rows


def _only_counts(patients: Patients) -> list[dict[str, Any]]:
    groups = {code: patients[patients.subtype == code] for code in np.unique(patients.subtype).tolist()}
    return [
        {"set": patients.name, "subtype": patients.names[code], **_counts(own), "reason": _NO_UNIT}
        for code, own in groups.items()
    ]


def _counts(patients: Patients) -> dict[str, Any]:
    arms = {f"n_{name}": int((patients.treated == arm).sum()) for name, arm in _ARMS.items()}
    return {"n": len(patients), "events": patients.survival.events} | arms


def _compare_arms(patients: Patients) -> tuple[dict[str, Any], str | None]:
    """The published comparison within one subtype, and why an arm has no survival at the horizon."""
    row = _counts(patients) | {"logrank_p": logrank(patients.treated, patients.survival).p_value}
    if patients.horizon and patients.landmark and patients.horizon <= patients.landmark:
        return row, "the horizon is not after the landmark"
    gaps = []
    for name, arm in _ARMS.items():
        members = patients[patients.treated == arm]
        (estimate, _, _), why = survival_at_horizon(members)
        row[f"survival_{name}"] = estimate
        gaps.append(why if len(members) else None)
    return row, reasons(*gaps)


class _Effects:
    """The treatment effects, given some covariate terms or none."""

    def __init__(self, patients: Patients, terms: np.ndarray) -> None:
        self.patients, self._terms = patients, terms
        self._by_subtype = patients.indicators() * patients.treated[:, None]
        self._model = self._fit(self._by_subtype) if patients.survival.events else None

    def _fit(self, treatment: np.ndarray) -> CoxModel:
        return CoxModel(np.hstack([treatment, self._terms]), self.patients.survival, self.patients.subtype)

    def ratio(self, code: int) -> tuple[dict[str, float], str | None]:
        why = _why_no_comparison(self.patients[self.patients.subtype == code])
        if why or not self._model:
            return NO_RATIO, why
        return hazard_ratio(self._model, code), why_no_ratio(self._model, code)

    def overall(self) -> dict[str, Any]:
        """One hazard ratio for all subtypes, and the score test of whether each needs its own."""
        if why := _why_no_comparison(self.patients):
            return NO_RATIO | {"interaction_p": np.nan, "reason": why, "why_no_interaction": why}
        common = self._fit(self.patients.treated[:, None])
        test = common.test_adding(self._by_subtype)
        return hazard_ratio(common, 0) | {
            "interaction_p": test.p_value,
            "reason": why_no_ratio(common, 0),
            "why_no_interaction": None if test.df else "the arms can be compared in fewer than two subtypes",
        }

    def standardised(self, code: int) -> dict[str, float]:
        """The subtype's mean predicted survival, had all its patients been treated, and had none."""
        own, horizon = self.patients.subtype == code, self.patients.horizon
        followed = all(
            survival_at_horizon(self.patients[own & (self.patients.treated == arm)])[1] is None
            for arm in _ARMS.values()
        )
        if not (self._model and horizon and followed):
            return {}
        indicators = self.patients.indicators()[own]
        return {
            f"standardised_{name}": float(
                self._model.survival_at(horizon, np.hstack([arm * indicators, self._terms[own]]), code).mean()
            )
            for name, arm in _ARMS.items()
        }


def _why_no_comparison(patients: Patients) -> str | None:
    if not len(patients):
        return "no patient has treatment, every covariate and follow-up beyond the landmark"
    if len(np.unique(patients.treated)) == 1:
        return "every patient was treated" if patients.treated[0] else "no patient was treated"
    return None if patients.survival.events else "there are no events"

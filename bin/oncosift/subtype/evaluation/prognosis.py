"""Do the subtypes differ in survival?"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from oncosift.stats.constants import FOLD_VARIANCE, Z_95
from oncosift.stats.cox import CoxModel
from oncosift.stats.kaplan_meier import kaplan_meier
from oncosift.stats.survival import LogRank, Survival, c_index, logrank, trend_z
from oncosift.subtype.evaluation.patients import (
    NO_RATIO,
    Patients,
    hazard_ratio,
    reasons,
    why_no_ratio,
)

FEW_EXPECTED = 20


class HeldOut(NamedTuple):
    chi2: float
    p_value: float
    c_index: float


def heldout_test(ranks: np.ndarray, survival: Survival) -> HeldOut:
    """The one-sided trend test of pooled held-out calls, each ranked by its fold's training prognosis."""
    z = trend_z(ranks, survival)
    p_value = float(ndtr(-z / np.sqrt(FOLD_VARIANCE)))
    return HeldOut(float(np.maximum(z, 0) ** 2), p_value, c_index(ranks, survival))


def logrank_p(subtype: np.ndarray, survival: Survival) -> float:
    """The log-rank p-value, which among three or more small subtypes is the larger of two.

    There the usual variance is too small, so the test is also made with the permutation variance.
    """
    subtype, survival = subtype[survival.known], survival[survival.known]
    test = logrank(subtype, survival)
    if not _has_small_subtypes(test):
        return test.p_value
    times = np.sort(survival.time[survival.event])
    hazard = np.append(0, np.cumsum(1 / survival.at_risk(times)))
    scores = survival.event - hazard[np.searchsorted(times, survival.time, side="right")]
    sizes = np.unique(subtype, return_counts=True)[1]
    chi2 = np.sum((test.observed - test.expected) ** 2 / sizes) / scores.var(ddof=1)
    return max(test.p_value, float(chdtrc(test.df, chi2)))


def _has_small_subtypes(test: LogRank) -> bool:
    return test.df >= 2 and bool(test.expected.min() < FEW_EXPECTED)


def compare_subtypes(patients: Patients) -> dict[str, Any]:
    """The log-rank test, whether the order is that of training (``trend_z`` > 0), and the C-index."""
    survival = patients.survival
    test = logrank(patients.subtype, survival)
    return describe_follow_up(survival) | {
        "p_value": logrank_p(patients.subtype, survival),
        "permutation_variance": _has_small_subtypes(test),
        "trend_z": trend_z(patients.subtype, survival),
        "c_index": c_index(patients.subtype, survival) if test.df else np.nan,
        "reason": None if test.df else why_no_test(patients),
    }


def describe_follow_up(survival: Survival) -> dict[str, Any]:
    """Counts, the median follow-up by reverse Kaplan-Meier, and the hazard ratio within reach.

    That ratio is the one found with 80% power between two equal groups (Schoenfeld 1983).
    """
    events = survival.events
    return {
        "n": int(survival.known.sum()),
        "events": events,
        "median_follow_up": kaplan_meier(Survival(survival.time, ~survival.event)).median,
        "detectable_ratio": float(np.exp(2 * (Z_95 + ndtri(0.8)) / np.sqrt(events))) if events else np.nan,
    }


def why_no_test(patients: Patients) -> str:
    if not patients.survival.events:
        return "there are no events"
    called = np.unique(patients.subtype[patients.survival.known])
    if len(called) == 1:
        return f"every patient was called {patients.names[called[0]]}"
    return "the subtypes were never at risk together when an event could tell them apart"


def survival_at_horizon(patients: Patients) -> tuple[tuple[float, float, float], str | None]:
    """Survival with its interval, and why there is none."""
    if patients.horizon is None:
        return (np.nan,) * 3, "the unit of time is unknown"
    estimate = kaplan_meier(patients.survival).at(patients.horizon)
    return estimate, "follow-up ends before the horizon" if np.isnan(estimate[0]) else None


def survival_by_subtype(patients: Patients) -> list[dict[str, Any]]:
    """A row for each subtype, with its hazard ratio against the first that has patients."""
    patients = patients[patients.survival.known]
    present = np.unique(patients.subtype).tolist()
    terms = patients.indicators()[:, present[1:]]
    model = CoxModel(terms, patients.survival) if patients.survival.events and present[1:] else None
    rows = []
    for term, code in enumerate(present, start=-1):
        own = patients[patients.subtype == code]
        estimate, why_no_estimate = survival_at_horizon(own)
        ratio, why = NO_RATIO, None if model else why_no_test(patients)
        if model and term >= 0:
            ratio, why = hazard_ratio(model, term, patients.standard_errors), why_no_ratio(model, term)
        rows.append(
            {
                "set": patients.name,
                "subtype": patients.names[code],
                "n": len(own),
                "events": own.survival.events,
                "median_survival": kaplan_meier(own.survival).median,
                **dict(zip(("survival", "survival_low", "survival_high"), estimate, strict=True)),
                "against": patients.names[present[0]] if term >= 0 else None,
                **ratio,
                "reason": reasons(why_no_estimate, why),
            }
        )
    return rows


def curves(patients: Patients) -> list[pd.DataFrame]:
    """The Kaplan-Meier steps of each subtype: of ``all`` its patients, and of each arm from the landmark."""
    treated = np.where(patients.in_arms, patients.treated, np.nan)
    arms = {"all": True, "treated": treated == 1, "untreated": treated == 0}
    return [
        pd.DataFrame(vars(kaplan_meier(patients.survival[rows]))).assign(
            subtype=patients.names[code], arm=arm
        )
        for code in range(patients.k)
        for arm, in_arm in arms.items()
        if (rows := (patients.subtype == code) & in_arm & patients.survival.known).any()
    ]

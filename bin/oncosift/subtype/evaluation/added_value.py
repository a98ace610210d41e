"""What does the subtype say about survival that the covariates do not?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oncosift.stats.constants import Z_95
from oncosift.stats.cox import CoxModel
from oncosift.stats.survival import c_index
from oncosift.subtype.evaluation.covariates import encode, too_few_events
from oncosift.subtype.evaluation.labels import SUBTYPE
from oncosift.subtype.evaluation.patients import Patients, hazard_ratio, why_no_ratio
from oncosift.subtype.evaluation.prognosis import why_no_test

LEAST_GAIN = 0.01  # in the held-out C-index: the least that its two decimals always show


def added_value(patients: Patients) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The tests of the subtype beside the covariates, and hazard ratios without and with it.

    With no usable covariate, only the subtype's proportional hazards are checked.
    """
    followed = patients[patients.survival.known]
    terms = encode(followed.covariates)
    patients = followed[terms.complete]
    present = np.unique(patients.subtype).tolist()
    subtypes = patients.indicators()[:, present[1:]]
    both = np.hstack([subtypes, terms.values])
    events = patients.survival.events
    tests = {
        "n": len(patients),
        "events": events,
        "lost_to_gaps": len(followed) - len(patients),
        "adjusted_for": terms.used,
        "left_out": terms.left_out,
        "p_value": np.nan,
        "same_order": None,
        "subtype_hazards_p": np.nan,
        "model_hazards_p": np.nan,
        "reason": too_few_events(events, both.shape[1]) if events and present[1:] else why_no_test(patients),
    }
    if tests["reason"]:
        return tests, []
    full = CoxModel(both, patients.survival)
    tests["subtype_hazards_p"] = full.test_proportional_hazards(np.arange(subtypes.shape[1])).p_value
    if not terms.labels:
        return tests | {"reason": "no covariate is usable"}, []
    tests["model_hazards_p"] = full.test_proportional_hazards(np.arange(both.shape[1])).p_value
    reduced = CoxModel(terms.values, patients.survival)
    test = reduced.test_adding(subtypes, patients.variance_factor)
    tests["p_value"] = test.p_value
    if test.df:
        tests["same_order"] = _keeps_order(patients, terms.values)
    else:
        tests["reason"] = "the covariates determine the subtype"
    contrasts = [
        (SUBTYPE, f"{patients.names[code]} against {patients.names[present[0]]}") for code in present[1:]
    ]
    rows = _ratios(patients, reduced, "covariates", [], terms.labels)
    return tests, rows + _ratios(patients, full, "covariates and subtype", contrasts, terms.labels)


def _keeps_order(patients: Patients, terms: np.ndarray) -> bool:
    """Whether, given the covariates, the hazard rises from S1 to the last subtype, as it did in training."""
    model = CoxModel(np.column_stack([patients.subtype, terms]), patients.survival)
    first, second = model.risk(np.eye(1 + terms.shape[1])[0] * np.array([[0], [1]]))
    return bool(second > first)


def _ratios(
    patients: Patients,
    model: CoxModel,
    name: str,
    subtypes: list[tuple[str, str]],
    covariates: list[tuple[str, str]],
) -> list[dict[str, Any]]:
    return [
        {
            "set": patients.name,
            "model": name,
            "variable": variable,
            "contrast": contrast,
            **hazard_ratio(model, term, patients.standard_errors if term < len(subtypes) else Z_95),
            "reason": why_no_ratio(model, term),
        }
        for term, (variable, contrast) in enumerate(subtypes + covariates)
    ]


def heldout_c_indices(patients: Patients, folds: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """The C-index of the covariates alone and with the subtype, on patients that the models never saw.

    A fold is a mask of its held-out patients, and every patient's subtype as that fold defined them. Each
    fold has its own scale of risk, so only patients of one fold are compared.
    """
    terms = encode(patients.covariates)
    survival = patients.survival[terms.complete]
    risks = np.zeros((2, len(survival)))
    fold_of = np.full(len(survival), -1)
    for number, (held_out, subtype) in enumerate(folds):
        held_out, subtype = held_out[terms.complete], subtype[terms.complete]
        both = np.hstack([terms.values, subtype[:, None] == np.unique(subtype)[1:]])
        training = survival[~held_out]
        if not terms.labels or too_few_events(training.events, both.shape[1]):
            continue
        fold_of[held_out] = number
        for risk, values in zip(risks, (terms.values, both), strict=True):
            risk[held_out] = CoxModel(values[~held_out], training).risk(values[held_out])
    scored = fold_of >= 0
    alone, together = (c_index(risk[scored], survival[scored], fold_of[scored]) for risk in risks)
    return {"covariates": alone, "covariates_and_subtype": together}

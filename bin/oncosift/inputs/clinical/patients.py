"""One tumour sample for each patient."""

from dataclasses import replace

import pandas as pd

from oncosift.errors import InputError, examples
from oncosift.formatting import counted
from oncosift.inputs.cohort import Cohort


def without_normals(cohort: Cohort, place: str) -> Cohort:
    normal = cohort.clinical.origin["is_normal"]
    if normal.all():
        raise InputError(
            f"{place} marks every sample as normal tissue, and subtypes are sought among tumours. "
            "To analyse normal tissue, remove the column that says so."
        )
    return _without(cohort, normal.index[normal], "of normal tissue")


def one_sample_each(cohort: Cohort, place: str) -> Cohort:
    """Of a patient's samples: the primary tumour, then one with follow-up, then the fullest, then by id."""
    origin = cohort.clinical.origin
    samples = origin.assign(
        event=cohort.clinical.outcome["event"],
        is_lost=cohort.clinical.outcome["event"].isna(),
        gaps=cohort.expression.values.isna().sum(axis=1),
    )[origin["patient"] != ""]
    if (differs := samples.groupby("patient")["event"].transform("nunique") > 1).any():
        raise InputError(
            f"{place}: {examples(samples[differs].sort_values(['patient', 'sample']).index)} share a patient "
            "with a sample whose event differs. Correct the event, or give different patients different ids."
        )
    ranked = samples.sort_values(["is_later", "is_lost", "gaps", "sample"])
    further = ranked.index[ranked["patient"].duplicated()].sort_values()
    return _without(cohort, further, "of patients who have another, so that each patient counts once")


def _without(cohort: Cohort, samples: pd.Index, reason: str) -> Cohort:
    if samples.empty:
        return cohort
    outcome, matching = cohort.clinical.outcome, cohort.summary["matching"]
    note = f"Left out {counted(len(samples), 'sample')} {reason}: {examples(samples, 20)}."
    matching = matching | {
        "matched": matching["matched"] - len(samples),
        "events": matching["events"] - int(outcome.loc[samples, "event"].sum()),
        "notes": [*matching["notes"], note],
    }
    kept = cohort.take(pd.Series(~outcome.index.isin(samples), outcome.index))
    return replace(kept, summary=cohort.summary | {"matching": matching})

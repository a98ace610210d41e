"""Whether something other than the receptors tells the groups apart."""

import numpy as np
import pandas as pd

from oncosift.repertoire.design import (
    FEWEST_PATIENTS,
    NEGATIVE,
    POSITIVE,
    by_person,
    class_weights,
    compared,
    labelled,
)
from oncosift.repertoire.inference import judge_samples
from oncosift.repertoire.records import RepertoireCohort
from oncosift.stats.auc import weighted_auc
from oncosift.stats.constants import ALPHA
from oncosift.stats.paired import two_group_test

UNCOUNTED = "sequences"  # The factor for the depth of files without counts.
# A cohort can be too small for any p-value to be low, and yet plainly confounded.
_PLAIN_AUC = 0.9
_DEEPER = 1.1  # A smaller ratio of distinct sequences hardly changes which clones a list holds.
_COLUMNS = ["factor", "patients", "tissue_auc", "p_value", "median_ratio"]


def check_confounders(cohort: RepertoireCohort, permutations: int, seed: int) -> pd.DataFrame:
    """Rows for depth, for the distinct sequences of files without counts, and for any batches."""
    scored = compared(cohort.discovery, "reads")
    rows = [{"factor": "depth", **_by_depth(scored, "reads")}]
    uncounted = scored[~scored.groupby("patient")["has_counts"].transform("all").astype(bool)]
    if cohort.design_name != "paired" and not cohort.counted:
        uncounted = scored
    if by_person(uncounted, "sequences").count().min() >= FEWEST_PATIENTS:
        rows.append({"factor": UNCOUNTED, **_by_depth(uncounted, "sequences")})
    if (batched := compared(scored, "batch"))["label"].nunique() == 2:
        rows.append({"factor": "batch", **_by_batch(batched, permutations, seed)})
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(separates=(table["p_value"] < ALPHA) | (table["tissue_auc"] >= _PLAIN_AUC))


def _by_depth(samples: pd.DataFrame, column: str) -> dict[str, float]:
    """How well a measure of depth alone tells the groups apart."""
    auc, logs = weighted_auc(*labelled(samples, column)), np.log(by_person(samples, column))
    within = logs[POSITIVE] - logs[NEGATIVE]
    between = logs[POSITIVE].median() - logs[NEGATIVE].median()
    return {
        "patients": len(logs),
        "tissue_auc": max(auc, 1 - auc),
        "p_value": two_group_test(logs),
        "median_ratio": np.exp(within.median() if within.count() > len(logs) / 2 else between),
    }


def _by_batch(samples: pd.DataFrame, permutations: int, seed: int) -> dict[str, float]:
    """Score a sample by the share of positives among other patients' samples of its batch."""
    labels, shares = samples["label"].to_numpy(int), []
    patients, batches = (pd.factorize(samples[name])[0] for name in ("patient", "batch"))
    for patient, batch in zip(patients, batches, strict=True):
        others = patients != patient
        weights = class_weights(labels[others], np.ones(others.sum())) * (batches[others] == batch)
        shares.append(round((weights @ labels[others] + 1) / (weights.sum() + 2), 12))
    result = judge_samples(samples.assign(share=shares), "share", permutations, seed, True)
    return {
        "patients": result["tissue_patients"],
        "tissue_auc": result["tissue_auc"],
        "p_value": result["tissue_p"],
    }


def is_confounded(confounders: pd.DataFrame) -> bool:
    """Whether a depth that cannot be equalised tells the groups apart, so that no test can be trusted.

    The longer of two lists of distinct sequences holds more of the small clones, and so does any subset.
    """
    rows = confounders.set_index("factor")
    if UNCOUNTED not in rows.index or not rows["separates"][UNCOUNTED]:
        return False
    share = rows["patients"][UNCOUNTED] / rows["patients"]["depth"]
    return bool(share * abs(np.log(rows["median_ratio"][UNCOUNTED])) > np.log(_DEEPER))

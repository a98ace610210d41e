"""Whether something other than the receptors tells the tissues apart."""

from typing import Any

import numpy as np
import pandas as pd

from oncosift.prose import ALPHA
from oncosift.repertoire.evaluation.inference import judge_tissues, labelled
from oncosift.repertoire.evaluation.scores import paired
from oncosift.repertoire.groups import FEWEST_PATIENTS
from oncosift.stats.auc import weighted_auc
from oncosift.stats.paired import wilcoxon_test

UNCOUNTED = "sequences"  # The factor for the depth of files without counts.
# A cohort can be too small for any p-value to be low, and yet plainly confounded.
_PLAIN_AUC = 0.9
_DEEPER = 1.1  # A smaller ratio of distinct sequences hardly changes which clones a list holds.
_COLUMNS = ["factor", "patients", "tissue_auc", "p_value", "median_ratio"]


def check_confounders(samples: pd.DataFrame, permutations: int, seed: int) -> pd.DataFrame:
    """Rows for depth, for the distinct sequences of files without counts, and for any batches."""
    scored = samples[samples["excluded"].isna()]
    rows = [_depth(paired(scored, "reads").to_numpy(float))]
    uncounted = ~paired(scored, "has_counts").all(axis=1).to_numpy(bool)
    if uncounted.sum() >= FEWEST_PATIENTS:
        sequences = paired(scored, "sequences").to_numpy(float)[uncounted]
        rows.append(_depth(sequences) | {"factor": UNCOUNTED})
    if len(batches := paired(scored, "batch")):
        rows.append(_batch(batches, permutations, seed))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(separates=(table["p_value"] < ALPHA) | (table["tissue_auc"] >= _PLAIN_AUC))


def is_confounded(confounders: pd.DataFrame) -> bool:
    """Whether a depth that cannot be equalised tells the tissues apart, so that no test can be trusted.

    The longer of two lists of distinct sequences holds more of the small clones, and so does any subset.
    """
    rows = confounders.set_index("factor")
    if UNCOUNTED not in rows.index or not rows["separates"][UNCOUNTED]:
        return False
    share = rows["patients"][UNCOUNTED] / rows["patients"]["depth"]
    return bool(share * abs(np.log(rows["median_ratio"][UNCOUNTED])) > np.log(_DEEPER))


def _depth(reads: np.ndarray) -> dict[str, Any]:
    auc = weighted_auc(*labelled(reads))
    log_ratios = np.log(reads[:, 0] / reads[:, 1])
    return {
        "factor": "depth",
        "patients": len(reads),
        "tissue_auc": max(auc, 1 - auc),
        "p_value": wilcoxon_test(log_ratios),
        "median_ratio": np.exp(np.median(log_ratios)),
    }


def _batch(batches: pd.DataFrame, permutations: int, seed: int) -> dict[str, Any]:
    """Score a sample by the share of positives among other patients' samples of its batch."""
    codes = pd.factorize(batches.to_numpy().ravel())[0].reshape(-1, 2)
    same = codes[:, :, None, None] == codes
    positives, negatives = np.einsum("psqt,pq->tps", same, 1 - np.eye(len(codes)))
    result = judge_tissues((positives + 1) / (positives + negatives + 2), permutations, seed, calibrated=True)
    return {
        "factor": "batch",
        "patients": len(codes),
        "tissue_auc": result["tissue_auc"],
        "p_value": result["tissue_p"],
    }

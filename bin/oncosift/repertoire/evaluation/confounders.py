"""Whether something other than the receptors tells the tissues apart."""

import numpy as np
import pandas as pd

from oncosift.repertoire.design import FEWEST_PATIENTS, Design
from oncosift.stats.constants import ALPHA

UNCOUNTED = "sequences"  # The factor for the depth of files without counts.
# A cohort can be too small for any p-value to be low, and yet plainly confounded.
_PLAIN_AUC = 0.9
_DEEPER = 1.1  # A smaller ratio of distinct sequences hardly changes which clones a list holds.
_COLUMNS = ["factor", "patients", "tissue_auc", "p_value", "median_ratio"]


def check_confounders(samples: pd.DataFrame, design: Design, permutations: int, seed: int) -> pd.DataFrame:
    """Rows for depth, for the distinct sequences of files without counts, and for any batches."""
    scored = samples[samples["excluded"].isna()]
    rows = [{"factor": "depth", **design.confounding_by_depth(scored, "reads")}]
    counted = design.compared(scored, "has_counts").all(axis=1).astype(bool)
    if (~counted).sum() >= FEWEST_PATIENTS:
        uncounted = scored[scored["patient"].isin(counted.index[~counted])]
        rows.append({"factor": UNCOUNTED, **design.confounding_by_depth(uncounted, "sequences")})
    if len(design.compared(scored, "batch")):
        rows.append({"factor": "batch", **design.confounding_by_batch(scored, permutations, seed)})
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

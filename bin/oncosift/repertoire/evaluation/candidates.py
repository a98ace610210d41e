"""A patient's clones that look most like the positive tissue's: candidates to express as antibodies."""

import numpy as np
import pandas as pd

from oncosift.repertoire.design import NEGATIVE, POSITIVE
from oncosift.repertoire.records import Fold, score_column

_RECEPTOR = [
    *("sequence_id", "v_call", "j_call", "isotype", "junction_aa", "junction", "mut_total", "mut_fr"),
    *("mut_cdr", "sequence", "light_v_gene", "light_j_gene", "light_junction_aa", "light_sequence"),
]
_COUNTS = ["count_positive", "count_negative", "fraction_positive", "fraction_negative"]
COLUMNS = ["patient", "rank", "clone", "score", *_COUNTS, *_RECEPTOR]


def top_clones(fold: Fold, model: str | None, most: int) -> pd.DataFrame:
    """Rank the clones of the positive sample by their mean held-out score there, then by their enrichment.

    A clone is shown by its most abundant sequence in that sample, among those with a light chain if any has.
    The negative tissue's counts are missing if the patient has no such sample.
    """
    own = fold.sequences[~fold.sequences["shared"]]
    positive, negative = (own[own["label"] == label] for label in (POSITIVE, NEGATIVE))
    reads = positive["duplicate_count"]
    clones = reads.groupby(positive["clone"]).sum().to_frame("count_positive")
    elsewhere = negative.groupby("clone")["duplicate_count"].sum().reindex(clones.index, fill_value=0)
    clones["count_negative"] = elsewhere.astype("Int64").mask(np.full(len(clones), negative.empty))
    clones["fraction_positive"] = clones["count_positive"] / reads.sum()
    clones["fraction_negative"] = elsewhere / negative["duplicate_count"].sum()
    clones["enrichment"] = clones["fraction_positive"] - clones["fraction_negative"].fillna(0)
    scores = positive[score_column(model)].astype(float) if model else np.nan
    totals = (reads * scores).groupby(positive["clone"]).sum(min_count=1)
    clones["score"] = (totals / clones["count_positive"]).round(12)
    best = clones.sort_values(["score", "enrichment", "clone"], ascending=[False, False, True]).head(most)

    members = positive[positive["clone"].isin(best.index)]
    members = members.assign(has_light=members["light_junction_aa"].notna())
    shown = members.sort_values(["has_light", "duplicate_count"], ascending=False).drop_duplicates("clone")
    table = best.reset_index().merge(shown[["clone", *_RECEPTOR]], on="clone")
    return table.assign(patient=fold.patient, rank=np.arange(len(table)) + 1)[COLUMNS]

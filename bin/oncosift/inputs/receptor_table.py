"""The receptor table: one row for each distinct productive sequence of a sample."""

from collections.abc import Sequence

import pandas as pd

MUTATIONS = ["mut_fr", "mut_cdr", "mut_total"]
LIGHT = ["light_v_gene", "light_j_gene", "light_junction_aa", "light_sequence"]
COLUMNS = [
    *("sequence_id", "sequence", "v_call", "j_call", "v_gene", "j_gene", "isotype"),
    *("junction", "junction_aa", "cdr1_aa", "cdr2_aa", *MUTATIONS, "duplicate_count", "clone_id", *LIGHT),
]
TEXT = pd.StringDtype("pyarrow")
DTYPES = dict.fromkeys(COLUMNS, TEXT) | dict.fromkeys(MUTATIONS, "float64") | {"duplicate_count": "int64"}


def empty_table() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS).astype(DTYPES)


def pool(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Sum the lanes of a sample. The result does not depend on the order of the tables or their rows."""
    raise NotImplementedError


def to_airr(table: pd.DataFrame) -> pd.DataFrame:
    """A receptor table as AIRR rearrangements, for ``write_tsv(..., missing="")``. Other columns are kept."""
    raise NotImplementedError
